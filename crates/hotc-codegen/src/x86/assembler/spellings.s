MOVL %EAX , %EBX
movq %r8, %r15; movw %r9w, %si; movb %sil, %r10b; movb %ah, %bl; mov %r11d, %r12d
mov $-1, %rax; mov $0xffffffff, %rax; mov $0xffffffff, %eax; mov $-1, %eax; movabs $1, %rcx
add $0xffffff80, %ebx; add $128, %eax; addw $0xffff, (%rax); andb $~1, %al; sub $-128, %rsp
mov (%rsp), %eax; mov (%rbp), %eax; mov (%r12), %eax; mov (%r13), %eax; mov 0(%rax), %eax
mov 127(%rax), %eax; mov 128(%rax), %eax; mov -129(%rax,%r9), %eax; mov 4(,%rcx,8), %eax
mov (1+2)*4(%rax,%rbx,), %eax; mov (8), %ecx
lea (%eax,%ebx,2), %eax; lea 1(,%ecx,4), %eax; lea -1(%eax), %eax; lea 0xffffffff(%eax), %eax
mov %fs:0, %rax; mov %fs:0x28, %rcx; movl %gs:(%rax), %eax; mov %fs:-8, %eax; mov %ds:(%rbp), %eax
movabs 0x1122334455667788, %al; movabsq %rax, 0x1122334455667788
lea 0(%rip), %rax; lea 16(%rip), %rax; movl $1, -4(%rip)
lea 1f(%rip), %rax; cmpb $1, 1f(%rip); 1: lea 1b+4(%rip), %rax
movzbl %al, %eax; movzwq (%rax), %rax; movsbw %al, %ax; movslq %eax, %rax; movswl %ax, %eax
movzx %al, %eax; movsx %ax, %rax; movsx %eax, %rax; movsxd %eax, %rax; movzb %al, %eax; movzxb (%rax), %eax
cbtw; cwtl; cltq; cwtd; cltd; cqto; cbw; cwde; cdqe; cwd; cdq; cqo
shl %eax; sal $1, %eax; salq $3, (%rax); shrb %cl, %al; rorw $8, %ax; rcll (%rax)
shld %cl, %eax, %ebx; shld %eax, %ebx; shrdq $4, %rax, (%rbx)
imul $3, %eax; imulq $300, %rax; imul $3, (%rax), %ebx; imul %ebx; mulq (%rax); divl %ecx
test %eax, (%rbx); test (%rbx), %eax; testb $1, %al; xchg %eax, (%rbx); xchg (%rbx), %eax
xchg %eax, %eax; xchg %ax, %ax; xchg %rbx, %rax; xchg %rax, %rbx; xchgb %ah, %al
lock; cmpxchgl %ecx, (%rax); lock xaddq %rax, (%rbx); lock cmpxchg16b (%rdi); lock; incw (%rax)
rep; nop; rep nop; pause; rep ret; repz cmpsb; repne scasb; rep bsf %eax, %eax
rep movsb; rep; movsl; rep movsq; rep stosw; stosl; lodsq; cld; std; insb; outsl
movsb (%rsi), (%rdi); movsq %fs:(%rsi), %es:(%rdi); stos %eax, (%rdi); lodsb (%rsi); scas (%rdi), %al
inb %dx, %al; in $0x60, %al; inw (%dx), %ax; outl %eax, %dx; outb %al, $0x80; inb %dx; outb $0x80
push $1; pushq $1000; pushw $1; push (%rax); pop %rbx; pushf; popf; pushfq; popfq; push %fs
ret; retq; ret $8; leave; leaveq; enter $16, $1; iretq; lretq; sysretq; int $3; int3; int $0x80
call *%rax; callq *8(%rax); jmp *(%rax,%rbx,8); jmpq *%r11; notrack jmp *%rax; jmp *8
1: jz 1b; jnz 1f; jc 1b; jnae 1b; jpe 1b; jnle 1b; 1: loop 1b; loopz 1b; jrcxz 1b; jecxz 1b; jmp .
call 1f; 1: pop %rax; xbegin 2f; 2: jmp .+2
jmp 1f; .rept 127; nop; .endr; 1:
jmp 1f; .rept 128; nop; .endr; 1:
1: .rept 126; nop; .endr; jz 1b; jz 1b
jz 1f; jz 2f; .rept 124; nop; .endr; 1: .rept 4; nop; .endr; 2:
again: .Lother: dec %eax; jnz again; jmp .Lother
setz %al; setnc (%rax); setnab %al; cmovzl %eax, %ebx; cmovnge (%rax), %rbx; cmovl %eax, %ebx; cmovll %eax, %ebx
btsl $3, (%rax); bt %eax, %ebx; bswap %r9; bswapl %eax; crc32b %al, %eax; crc32q (%rax), %rax; crc32w %ax, %eax
nop; nopl (%rax); nopw 0(%rax,%rax,1); nopl %eax; ud2; ud2a; xlat; xlatb; fwait; endbr64
fld %st; fld %st(1); fstp %st ( 0 ); fxch; fxch %st(2); fcom; fucomp; fcomp %st(3); ffree %st(1)
fadd %st(1); fadd %st(1), %st; fadd %st, %st(1); faddp; faddp %st(2); fmulp %st, %st(2)
fsub %st(1), %st; fsub %st, %st(1); fsubr %st, %st(1); fsubp; fsubrp; fdivp %st, %st(2); fdivr %st(1); fdivrp
fcomi; fucomip %st(1), %st; fcomip %st(1); fcompi %st(1); fcmovbe %st(1), %st
flds (%rax); fldl (%rax); fldt (%rax); filds (%rax); fildl (%rax); fildq (%rax); fistpll (%rax); fiaddl (%rax)
fnstsw; fnstsw %ax; fstsw (%rax); fnstcw (%rax); fldcw (%rax); fnstenv (%rax); fldenv (%rax); finit; fclex
fxsave (%rax); fxsaveq (%rax); fxrstor64 (%rax); stmxcsr (%rax); xgetbv; rdtscp; cpuid; syscall
movq %rax, %xmm0; movd %rax, %xmm0; movd %xmm0, %rax; movd (%rax), %xmm0; movq (%rax), %xmm9; movq %mm0, %mm1
movsd %xmm0, %xmm1; movsd (%rax), %xmm1; cmpsd $1, %xmm0, %xmm1; cmpltsd %xmm0, %xmm1; cmpunordps (%rax), %xmm1
cvtsi2sd %rax, %xmm0; cvtsi2sdq (%rax), %xmm0; cvtsi2ssl (%rax), %xmm0; cvttsd2si %xmm0, %rax; cvtss2siq %xmm0, %rax
blendvps %xmm0, %xmm1, %xmm2; pblendvb %xmm1, %xmm2; sha256rnds2 %xmm0, %xmm1, %xmm2; pclmulhqlqdq %xmm1, %xmm2
vcmpge_oqps %ymm1, %ymm2, %ymm3; vcmpeqsd %xmm1, %xmm2, %xmm3; vcvtpd2psy (%rax), %xmm0; vcvtpd2ps %xmm1, %xmm0
vpgatherdd %ymm2, 4(%rax,%ymm1,4), %ymm0; vblendvps %ymm0, (%rax), %ymm2, %ymm13; vmovaps %xmm8, %xmm1; vzeroupper
mulx %rax, %rbx, %rcx; andnq %rax, %rbx, %rcx; rorxl $3, (%rax), %ebx; adcx %rax, %rbx; adoxq (%rax), %rbx
monitor %rax, %ecx, %edx; mwait; maskmovdqu %xmm0, %xmm1; prefetcht0 (%rax); pshufd $0x1b, %xmm0, %xmm15
.byte 1, -1, 255, 'a', 'b, '\n', 010, 0b101, 0X1f; .word -2, 65535; .long 1<<31, 5UL; .quad -1, 0x8000000000000000
.byte 1+2*3, 1|2+4, 1+2&2, 8>>1+1, 7%4, -7/2, 1<2, 2==3, 1!=2, !5, !0, 1&&2, 0||0, 6^3, 1!-3, - -1, 1+1==2
1: .long 2f-1b, 2f-., .-1b; 2:
.rept 2; .rept 0; hlt; .rept 3; hlt; .endr; .endr; .rept 2; 1: jmp 1b; .endr; .endr
.p2align 2; nop; .align 8, 0xcc; nop; .balign 16,,3; nop; .p2align 2,,3
