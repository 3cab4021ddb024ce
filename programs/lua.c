/* Lua: runs lua_workload.lua from the current folder. */
#include "driver.h"
#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static void workload(int size) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    if (luaL_loadfile(lua, "lua_workload.lua") != LUA_OK) fail(lua_tostring(lua, -1));
    lua_pushinteger(lua, size);
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK) fail(lua_tostring(lua, -1));
    lua_close(lua);
}
