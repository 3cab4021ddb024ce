#include <hotc.h>

#include "check.h"

static const char script[] =
    "enum mood { CALM, ANGRY = -4 };\n"
    "struct ship { char id; unsigned : 2, shields : 3; enum mood mood; float at[2]; struct ship *next; };\n"
    "static struct ship flagship = {7, 5, ANGRY, {1, 2.5f}, &flagship};\n"
    "int hail(struct ship *ship, ...) { return flagship.id; }\n"
    "int add(int a, int b) { return a + b; }";

int main(void) {
    hotc_report *report;
    hotc_context *context = hotc_new(NULL);
    CHECK(hotc_compile_string(context, "a.c", script, NULL) == HOTC_OK);
    CHECK(hotc_compile_string(context, "b.c", "struct ship { long other; }; static struct ship *rival;", NULL) == HOTC_OK);

    hotc_reflection *one = hotc_reflect_symbol(context, "flagship", NULL);
    const hotc_symbol *flagship = one->symbols;
    const hotc_type *ship = flagship->type;
    const hotc_field *fields = ship->fields;
    CHECK(flagship->kind == HOTC_SYMBOL_VARIABLE && flagship->is_static && flagship->place.line == 3);
    CHECK(ship->kind == HOTC_TYPE_STRUCT && !strcmp(ship->spelling, "struct ship") && ship->size == 24);
    CHECK(ship->field_count == 5 && !strcmp(fields[1].name, "shields"));
    CHECK(fields[1].offset == 1 && fields[1].first_bit == 2 && fields[1].bit_count == 3);
    CHECK(fields[2].type->enumerator_count == 2 && fields[2].type->enumerators[1].value == -4);
    CHECK(fields[3].type->length == 2 && fields[3].type->target->kind == HOTC_TYPE_FLOAT);
    CHECK(((float *)((char *)flagship->address + fields[3].offset))[1] == 2.5f);
    CHECK(fields[4].type->target == ship);
    hotc_reflection_free(one);

    hotc_reflection *all = hotc_reflect(context);
    int seen = 0;
    for (size_t i = 0; i < all->symbol_count; i++) {
        const hotc_type *type = all->symbols[i].type;
        if (!strcmp(all->symbols[i].name, "hail"))
            seen += type->is_variadic && type->parameter_count == 1 && type->parameters[0]->target->size == 24;
        if (!strcmp(all->symbols[i].name, "add")) seen += !strcmp(all->symbols[i].parameter_names[1], "b");
        if (!strcmp(all->symbols[i].name, "rival")) seen += type->target->size == 8;
    }
    CHECK(seen == 3 && all->type_count == 3);
    hotc_reflection_free(all);

    one = hotc_reflect_type(context, "enum mood", NULL);
    CHECK(one->type_count == 1 && one->types[0]->target->kind == HOTC_TYPE_SIGNED);
    hotc_reflection_free(one);
    CHECK(!hotc_reflect_type(context, "absent", NULL) && !hotc_reflect(NULL));

    CHECK(hotc_get_checked(context, "add", "int(int,int)", NULL));
    CHECK(!hotc_get_checked(context, "add", "int (int)", &report));
    CHECK(report->status == HOTC_ERROR_MISMATCH && has(report->text, "'int (int, int)'"));
    hotc_report_free(report);
    hotc_free(context);
    return 0;
}
