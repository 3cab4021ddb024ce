/* Intrinsics on the general registers: bit scans and fields, carries, counters, random numbers. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <xmmintrin.h>

__typeof__(unsigned(unsigned, unsigned))
    _andn_u32 __hotc_instruction("bmi VEX 0F38 F2 r=v,m"),
    __andn_u32 __hotc_instruction("bmi VEX 0F38 F2 r=v,m"),
    __bextr_u32 __hotc_instruction("bmi VEX 0F38 F7 r=m,v"),
    _bzhi_u32 __hotc_instruction("bmi2 VEX 0F38 F5 r=m,v"),
    _pdep_u32 __hotc_instruction("bmi2 VEX F2 0F38 F5 r=v,m"),
    _pext_u32 __hotc_instruction("bmi2 VEX F3 0F38 F5 r=v,m"),
    __crc32d __hotc_instruction("sse4.2 F2 0F38 F1 r=t,m");
__typeof__(unsigned(unsigned))
    _blsr_u32 __hotc_instruction("bmi VEX 0F38 F3 /1 v=m"),
    __blsr_u32 __hotc_instruction("bmi VEX 0F38 F3 /1 v=m"),
    _blsmsk_u32 __hotc_instruction("bmi VEX 0F38 F3 /2 v=m"),
    __blsmsk_u32 __hotc_instruction("bmi VEX 0F38 F3 /2 v=m"),
    _blsi_u32 __hotc_instruction("bmi VEX 0F38 F3 /3 v=m"),
    __blsi_u32 __hotc_instruction("bmi VEX 0F38 F3 /3 v=m"),
    _tzcnt_u32 __hotc_instruction("bmi F3 0F BC r=m"),
    __tzcnt_u32 __hotc_instruction("bmi F3 0F BC r=m"),
    _lzcnt_u32 __hotc_instruction("lzcnt F3 0F BD r=m"),
    __lzcnt32 __hotc_instruction("lzcnt F3 0F BD r=m");
__typeof__(unsigned long long(unsigned long long, unsigned long long))
    _andn_u64 __hotc_instruction("bmi VEX W 0F38 F2 r=v,m"),
    __andn_u64 __hotc_instruction("bmi VEX W 0F38 F2 r=v,m"),
    __bextr_u64 __hotc_instruction("bmi VEX W 0F38 F7 r=m,v"),
    _bzhi_u64 __hotc_instruction("bmi2 VEX W 0F38 F5 r=m,v"),
    _pdep_u64 __hotc_instruction("bmi2 VEX F2 W 0F38 F5 r=v,m"),
    _pext_u64 __hotc_instruction("bmi2 VEX F3 W 0F38 F5 r=v,m"),
    __crc32q __hotc_instruction("sse4.2 F2 W 0F38 F1 r=t,m");
__typeof__(unsigned long long(unsigned long long))
    _blsr_u64 __hotc_instruction("bmi VEX W 0F38 F3 /1 v=m"),
    __blsr_u64 __hotc_instruction("bmi VEX W 0F38 F3 /1 v=m"),
    _blsmsk_u64 __hotc_instruction("bmi VEX W 0F38 F3 /2 v=m"),
    __blsmsk_u64 __hotc_instruction("bmi VEX W 0F38 F3 /2 v=m"),
    _blsi_u64 __hotc_instruction("bmi VEX W 0F38 F3 /3 v=m"),
    __blsi_u64 __hotc_instruction("bmi VEX W 0F38 F3 /3 v=m"),
    _tzcnt_u64 __hotc_instruction("bmi F3 W 0F BC r=m"),
    __tzcnt_u64 __hotc_instruction("bmi F3 W 0F BC r=m"),
    _lzcnt_u64 __hotc_instruction("lzcnt F3 W 0F BD r=m"),
    __lzcnt64 __hotc_instruction("lzcnt F3 W 0F BD r=m");
__typeof__(int(int))
    __bsfd __hotc_instruction("0F BC r=m"),
    __bsrd __hotc_instruction("0F BD r=m");
__typeof__(int(long long))
    __bsfq __hotc_instruction("W 0F BC r=m"),
    __bsrq __hotc_instruction("W 0F BD r=m");
__typeof__(unsigned char(unsigned char, int))
    __rolb __hotc_instruction("D2 /0 m=t,c"),
    __rorb __hotc_instruction("D2 /1 m=t,c");
__typeof__(unsigned short(unsigned short, int))
    __rolw __hotc_instruction("66 D3 /0 m=t,c"),
    __rorw __hotc_instruction("66 D3 /1 m=t,c");
__typeof__(unsigned(unsigned, int))
    __rold __hotc_instruction("C1 /0 m=t,i | D3 /0 m=t,c"),
    __rord __hotc_instruction("C1 /1 m=t,i | D3 /1 m=t,c");
__typeof__(unsigned long long(unsigned long long, int))
    __rolq __hotc_instruction("W C1 /0 m=t,i | W D3 /0 m=t,c"),
    __rorq __hotc_instruction("W C1 /1 m=t,i | W D3 /1 m=t,c");
int __popcntd(unsigned) __hotc_instruction("popcnt F3 0F B8 r=m");
long long __popcntq(unsigned long long) __hotc_instruction("popcnt F3 W 0F B8 r=m");
unsigned __crc32b(unsigned, unsigned char) __hotc_instruction("sse4.2 F2 0F38 F0 r=t,m");
unsigned __crc32w(unsigned, unsigned short) __hotc_instruction("sse4.2 66 F2 0F38 F1 r=t,m");
unsigned long long __rdtsc(void) __hotc_instruction("0F 31 A=");
unsigned long long __rdpmc(int) __hotc_instruction("0F 33 A=c");
long long _xgetbv(unsigned) __hotc_instruction("0F 01 D0 A=c");
void __pause(void) __hotc_instruction("F3 90 =");

#define _XCR_XFEATURE_ENABLED_MASK 0

#define _tzcnt_u16(a) ((unsigned short)_tzcnt_u32((unsigned short)(a) | 0x10000))
#define __tzcnt_u16 _tzcnt_u16
#define __lzcnt16(a) ((unsigned short)(_lzcnt_u32((unsigned short)(a)) - 16))
#define _bextr_u32(a, start, length) __bextr_u32(a, ((start) & 0xFF) | ((length) & 0xFF) << 8)
#define _bextr_u64(a, start, length) __bextr_u64(a, ((start) & 0xFF) | ((length) & 0xFF) << 8)
#define __bswapd(a) ((int)__builtin_bswap32(a))
#define __bswapq(a) ((long long)__builtin_bswap64(a))
#define _bswap(a) __bswapd(a)
#define _bswap64(a) __bswapq(a)
#define _bit_scan_forward(a) __bsfd(a)
#define _bit_scan_reverse(a) __bsrd(a)
#define _popcnt32(a) __popcntd(a)
#define _popcnt64(a) __popcntq(a)
#define _rotwl(a, n) __rolw(a, n)
#define _rotwr(a, n) __rorw(a, n)
#define _rotl(a, n) __rold(a, n)
#define _rotr(a, n) __rord(a, n)
#define _lrotl(a, n) __rolq(a, n)
#define _lrotr(a, n) __rorq(a, n)
#define _rdtsc() __rdtsc()
#define _rdtscp(p) __rdtscp(p)
#define _rdpmc(a) __rdpmc(a)

__HOTC_INTRINSIC unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b,
    unsigned long long *__high) {
    unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__high = __product >> 64;
    return __product;
}
__HOTC_INTRINSIC unsigned char _addcarry_u32(unsigned char __carry, unsigned __a,
    unsigned __b, unsigned *__result) {
    unsigned long long __wide = (unsigned long long)__a + __b + (__carry != 0);
    *__result = __wide;
    return __wide >> 32 & 1;
}
__HOTC_INTRINSIC unsigned char _subborrow_u32(unsigned char __carry, unsigned __a,
    unsigned __b, unsigned *__result) {
    unsigned long long __wide = (unsigned long long)__a - __b - (__carry != 0);
    *__result = __wide;
    return __wide >> 32 & 1;
}
__HOTC_INTRINSIC unsigned char _addcarry_u64(unsigned char __carry, unsigned long long __a,
    unsigned long long __b, unsigned long long *__result) {
    unsigned __int128 __wide = (unsigned __int128)__a + __b + (__carry != 0);
    *__result = __wide;
    return __wide >> 64 & 1;
}
__HOTC_INTRINSIC unsigned char _subborrow_u64(unsigned char __carry, unsigned long long __a,
    unsigned long long __b, unsigned long long *__result) {
    unsigned __int128 __wide = (unsigned __int128)__a - __b - (__carry != 0);
    *__result = __wide;
    return __wide >> 64 & 1;
}
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

/* These have two results. */
__HOTC_INTRINSIC unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
#define __hotc_random(instruction, type, p) \
    __extension__({ \
        type *__to = (p); \
        unsigned char __is_valid; \
        __asm__ __volatile__(instruction " %0; setc %1" : "=r"(*__to), "=q"(__is_valid)); \
        (int)__is_valid; \
    })
#define _rdrand16_step(p) __hotc_random("rdrand", unsigned short, p)
#define _rdrand32_step(p) __hotc_random("rdrand", unsigned, p)
#define _rdrand64_step(p) __hotc_random("rdrand", unsigned long long, p)
#define _rdseed16_step(p) __hotc_random("rdseed", unsigned short, p)
#define _rdseed32_step(p) __hotc_random("rdseed", unsigned, p)
#define _rdseed64_step(p) __hotc_random("rdseed", unsigned long long, p)

#endif
