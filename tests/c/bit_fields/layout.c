#include <stddef.h>
#include <string.h>
#include "../check.h"

#define IMAGE(object, bytes) (sizeof object == sizeof bytes - 1 && !memcmp(&object, bytes, sizeof object))

static struct { unsigned a : 4, b : 8, c : 4; } adjacent = {1, 0x32, 4};
static struct { unsigned char a : 6, b : 6; } no_straddling = {0x3f, 1};
static struct { char a; int b : 8; short c : 9; } shares_a_unit = {1, 2, -1};
static struct { char a : 2; int : 0; char b : 2; } zero_width = {1, 1};
static struct { char a : 2; int : 9; char b : 2; } unnamed = {1, 1};
static struct __attribute__((packed)) { unsigned char a : 6, b : 6; unsigned c : 20; } packed = {0, 0x3f, 1};
static union { int a : 3; unsigned b : 12; } overlaid = {-1};
#pragma pack(1)
static struct { char a : 4; unsigned long long b : 64; char c : 4; } nine_bytes = {0, 0xf123456789abcdef, 5};
#pragma pack()

int main(void) {
    CHECK(IMAGE(adjacent, "\x21\x43\0\0"));
    CHECK(IMAGE(no_straddling, "\x3f\x01"));
    CHECK(IMAGE(shares_a_unit, "\x01\x02\xff\x01"));
    CHECK(IMAGE(zero_width, "\x01\0\0\0\x01"));
    CHECK(IMAGE(unnamed, "\x01\x08"));
    CHECK(IMAGE(packed, "\xc0\x1f\0\0") && packed.b == 0x3f && packed.c == 1);
    CHECK(IMAGE(overlaid, "\x07\0\0\0") && overlaid.b == 7);
    CHECK(IMAGE(nine_bytes, "\xf0\xde\xbc\x9a\x78\x56\x34\x12\x5f") && nine_bytes.b == 0xf123456789abcdef);
    nine_bytes.b = ~nine_bytes.b;
    CHECK(IMAGE(nine_bytes, "\x00\x21\x43\x65\x87\xa9\xcb\xed\x50"));
    return 0;
}
