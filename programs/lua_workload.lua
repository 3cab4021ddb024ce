-- Calls, tables, floats, strings, closures, coroutines, errors and the compiler itself.
local size = ...

local state = 1
local function random(limit)
  state = (state * 1103515245 + 12345) & 0x7fffffff
  return (state >> 8) % limit + 1
end

local parts = {}
local function part(name, body) parts[#parts + 1] = { name = name, body = body } end

part("calls", function()
  local function ways(n) return n < 2 and 1 or ways(n - 1) + ways(n - 2) end
  return ways(21)
end)

part("trees", function()
  local function grow(depth) return depth == 0 and {} or { grow(depth - 1), grow(depth - 1) } end
  local function count(tree) return tree[1] and 1 + count(tree[1]) + count(tree[2]) or 1 end
  return count(grow(12))
end)

part("sieve", function()
  local composite, primes = {}, 0
  for i = 1, 20000 do composite[i] = false end
  for i = 2, #composite do
    if not composite[i] then
      primes = primes + 1
      for j = i * i, #composite, i do composite[j] = true end
    end
  end
  return primes
end)

part("sort", function()
  local list = {}
  for i = 1, 2000 do list[i] = random(100000) end
  table.sort(list, function(a, b) return a > b end)
  return list[1] + list[1000]
end)

part("objects", function()
  local Point = {}
  Point.__index = Point
  local function point(x, y) return setmetatable({ x = x, y = y }, Point) end
  function Point.__add(a, b) return point(a.x + b.x, a.y + b.y) end
  function Point:scaled(by) return point(self.x * by, self.y * by) end
  function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end
  local place, speed = point(1, 0), point(0, 1.1)
  for _ = 1, 1500 do
    speed = speed + place:scaled(-0.01 / place:length() ^ 3)
    place = place + speed:scaled(0.01)
  end
  return math.floor(place:length() * 1e6)
end)

part("strings", function()
  local words, seen, distinct = {}, {}, 0
  for i = 1, 1500 do words[i] = ("%s%x"):format(string.char(96 + random(26)):rep(3), random(99)) end
  local text = table.concat(words, " ")
  for word in text:gmatch("%a+%d*") do
    if not seen[word] then seen[word], distinct = true, distinct + 1 end
  end
  return distinct + #text:gsub("(%a)%1", string.upper) + #("%.3f"):format(distinct / 7)
end)

part("coroutines", function()
  local squares = coroutine.wrap(function()
    for i = 1, 2000 do coroutine.yield(i * i) end
  end)
  local sum = 0
  for square in squares do
    local passed, value = pcall(function() return square % 5 == 0 and error({ square }) or 1 end)
    sum = sum + (passed and value or value[1])
  end
  return sum
end)

part("load", function()
  local lines = { "local t = 0" }
  for i = 1, 200 do lines[i + 1] = ("if t %% %d < 3 then t = t + %d else t = t ~ 5 end"):format(i, i) end
  return load(table.concat(lines, "\n") .. " return t")()
end)

for _, each in ipairs(parts) do
  local sum = 0
  for _ = 1, size do sum = sum + each.body() end
  print(each.name, sum)
end
