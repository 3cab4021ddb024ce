// gcc: it does not know the policies
preserve hotswap int both; // error: cannot be both 'preserve' and 'hotswap'
preserve int twice;
hotswap extern int twice; // error: cannot be both
hotswap int function(void); // error: 'hotswap' applies only to global and static variables
preserve typedef int number; // error: 'preserve' applies only to global and static variables
preserve constexpr int fixed = 1; // error: cannot be 'preserve'

void locals(void) {
    preserve int automatic; // error: applies only to global and static variables
    (void)automatic;
}
