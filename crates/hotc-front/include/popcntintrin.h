/* POPCNT: the number of bits that are set. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

int _mm_popcnt_u32(unsigned) __hotc_instruction("popcnt F3 0F B8 r=m");
long long _mm_popcnt_u64(unsigned long long) __hotc_instruction("popcnt F3 W 0F B8 r=m");

#endif
