/* SQLite: a shop's database in memory is filled, indexed, queried and changed. */
#include "driver.h"
#include "sqlite3.h"

static sqlite3 *db;

static int print_row(void *unused, int columns, char **values, char **names) {
    for (int i = 0; i < columns; i++) printf("%s=%s ", names[i], values[i] ? values[i] : "NULL");
    putchar('\n');
    return 0;
}

static void run(const char *sql) {
    if (sqlite3_exec(db, sql, print_row, NULL, NULL) != SQLITE_OK) fail(sqlite3_errmsg(db));
}

static sqlite3_stmt *prepare(const char *sql) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK) fail(sqlite3_errmsg(db));
    return statement;
}

static void finish_row(sqlite3_stmt *insert) {
    REQUIRE(sqlite3_step(insert) == SQLITE_DONE);
    sqlite3_reset(insert);
}

static void fill(int customers, int orders) {
    static const char *const cities[] = {"Oslo", "Lima", "Pune", "Kyoto", "Accra", "Quito", "Bern"};
    run("BEGIN");
    sqlite3_stmt *insert = prepare("INSERT INTO customer(name, city) VALUES (?, ?)");
    for (int i = 0; i < customers; i++) {
        sqlite3_bind_text(insert, 1, sqlite3_mprintf("n%x-%d", random_bits(), i), -1, sqlite3_free);
        sqlite3_bind_text(insert, 2, cities[random_below(COUNT(cities))], -1, SQLITE_STATIC);
        finish_row(insert);
    }
    sqlite3_finalize(insert);
    insert = prepare("INSERT INTO sale(customer, day, price) VALUES (?, ?, ?)");
    for (int i = 0; i < orders; i++) {
        sqlite3_bind_int(insert, 1, 1 + random_below(customers));
        sqlite3_bind_int(insert, 2, random_below(730));
        sqlite3_bind_double(insert, 3, random_below(50000) / 100.0);
        finish_row(insert);
    }
    sqlite3_finalize(insert);
    run("COMMIT");
}

/* Each query is parsed and planned anew, as in a program that builds its SQL as text. */
static void look_up(int customers, int count) {
    long long total = 0;
    for (int i = 0; i < count; i++) {
        char sql[160];
        sqlite3_snprintf(sizeof sql, sql,
                         "SELECT count(*) + length(name) FROM customer c, sale s "
                         "WHERE c.id = %d AND s.customer = c.id AND day > 100",
                         1 + random_below(customers));
        sqlite3_stmt *query = prepare(sql);
        while (sqlite3_step(query) == SQLITE_ROW) total += sqlite3_column_int64(query, 0);
        sqlite3_finalize(query);
    }
    printf("looked up %lld\n", total);
}

static void workload(int size) {
    int customers = 100 * size;
    REQUIRE(sqlite3_open(":memory:", &db) == SQLITE_OK);
    run("CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT UNIQUE, city TEXT, spent REAL);"
        "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT, day INT, price REAL);"
        "CREATE TABLE refund(sale INT, price REAL);"
        "CREATE TRIGGER refunded AFTER DELETE ON sale BEGIN"
        "  INSERT INTO refund VALUES (old.id, old.price); END");
    fill(customers, 10 * customers);
    run("CREATE INDEX sale_by_customer ON sale(customer, day)");
    look_up(customers, customers);
    run("SELECT city, count(*) AS sales, round(avg(price), 3) AS mean FROM sale"
        "  JOIN customer ON customer.id = customer GROUP BY city ORDER BY mean;"
        "SELECT strftime('%Y-%m', '2020-01-01', day || ' days') AS month, round(sum(price), 2) AS sum"
        "  FROM sale GROUP BY month ORDER BY sum DESC LIMIT 3;"
        "UPDATE customer SET spent = (SELECT total(price) FROM sale WHERE customer = customer.id);"
        "SELECT name, place FROM (SELECT name, rank() OVER (PARTITION BY city ORDER BY spent DESC)"
        "  AS place FROM customer) WHERE place = 1 ORDER BY name;"
        "SELECT count(*) AS matches FROM customer WHERE name LIKE '%a_c%' OR name GLOB '*[0-3]f-*';"
        "SELECT sum(json_extract(json_object('id', id, 'name', upper(name)), '$.id')) AS ids"
        "  FROM customer;"
        "DELETE FROM sale WHERE day % 7 = 0;"
        "WITH RECURSIVE band(low) AS (VALUES (0) UNION ALL SELECT low + 125 FROM band WHERE low < 375)"
        "  SELECT low, count(*) AS refunds FROM band, refund WHERE price BETWEEN low AND low + 125"
        "  GROUP BY low;"
        "PRAGMA integrity_check");
    REQUIRE(sqlite3_close(db) == SQLITE_OK);
}
