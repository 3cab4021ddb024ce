// flags: -std=c11
%:include "../check.h"
??=include <iso646.h>

int ma\
in(void) <%
    int caf\u00e9<:2:> = ??< 1, 2 ??>;
    CHECK(café??(1??) == 2 and not(1 xor 1));
    CHECK(sizeof "a\
b" == 3);
    return 0;
%>
