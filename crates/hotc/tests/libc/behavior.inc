static jmp_buf place;
static volatile int turns;
if (setjmp(place) < 3) longjmp(place, ++turns);
VALUE(turns);

float number = 0;
VALUE(sscanf("0x1p3s", "%as", &number));
VALUE(number);
VALUE(swscanf(L"0x1p4s", L"%as", &number));
VALUE(number);

errno = 0;
VALUE(strtol("99999999999999999999", NULL, 10));
VALUE(errno == ERANGE);

FILE *file = tmpfile();
fpos_t position;
fprintf(file, "%" PRId64 " apples", INT64_MIN);
fseek(file, 4, SEEK_SET);
fgetpos(file, &position);
rewind(file);
fsetpos(file, &position);
TEXT(fgets((char[40]){0}, 40, file));
fclose(file);

VALUE(div(-7, 2).rem);
VALUE(lldiv(1LL << 40, 3).quot);
VALUE(cexp(I * 1.0));
VALUE(csqrtl(-4));
VALUE(fpclassify(1e-310));
VALUE(!isnan(NAN));
VALUE(!isalpha('a') + 2 * !isdigit('a') + 4 * toupper('q'));
VALUE(!iswctype(L'a', wctype("lower")));
VALUE(towctrans(L'a', wctrans("toupper")));
TEXT(asctime(gmtime(&(time_t){1000000000})));
TEXT(localeconv()->decimal_point);

fenv_t environment;
fegetenv(&environment);
fesetround(FE_UPWARD);
VALUE(fegetround());
fesetenv(&environment);
VALUE(fegetround());

mtx_t lock;
VALUE(mtx_init(&lock, mtx_plain) + mtx_lock(&lock));
VALUE(mtx_trylock(&lock) == thrd_busy);
mtx_unlock(&lock);
mtx_destroy(&lock);

assert(turns == 3);
#if __STDC_VERSION__ > 201710L
VALUE(!iscanonical(1.0f) + 2 * !iscanonical(1.0L) + 4 * !iszero(0.0) + 8 * !issubnormal(1e-310));
VALUE(!issignaling(NAN) + 2 * !iseqsig(1.0f, 1.0L));
#endif
