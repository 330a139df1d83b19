"""A small shop, and an application's traffic on it. tests/data/sql holds what real servers made of them."""

from pathlib import Path

SQL_DATA = Path(__file__).parents[1] / "data/sql"
ORDERS, CUSTOMERS = 500, 50
AWKWARD = 'it\'s a \\ "test"; -- not a comment\n/* nor this */ é☃'
BLOB = bytes([0, 255, 39, 92, 10, 13, 26, 128, 59])


def create(cursor):
    for sql in (
        "CREATE USER app@'%'",
        "CREATE DATABASE shop CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
        "CREATE DATABASE stock CHARACTER SET latin1",
        "GRANT ALL ON *.* TO app@'%'",
        "CREATE TABLE stock.levels (sku VARCHAR(20) PRIMARY KEY, n INT NOT NULL)",
        "INSERT INTO stock.levels VALUES ('a', 1000000), ('b', 1000000), ('o''clock', 1000000)",
        "USE shop",
        "CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, customer INT, total INT, KEY (customer))",
        "CREATE TABLE notes (id INT PRIMARY KEY, note TEXT, raw BLOB)",
        "CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, order_id INT)",
    ):
        cursor.execute(sql)
    cursor.executemany(
        "INSERT INTO orders VALUES (%s, %s, %s)", [(n, n % CUSTOMERS, 1) for n in range(1, ORDERS + 1)]
    )
    cursor.execute("INSERT INTO notes VALUES (1, %s, UNHEX(%s))", [AWKWARD, BLOB.hex()])
    for sql in (
        "TRIGGER audited AFTER INSERT ON orders FOR EACH ROW\nBEGIN\n"
        "  -- it's kept for the auditors;\n  INSERT INTO audit (order_id) VALUES (NEW.id);\nEND",
        "VIEW totals AS SELECT customer, SUM(total) AS total FROM orders GROUP BY customer",
        "PROCEDURE history(who INT)\nBEGIN\n"
        "  SELECT id FROM orders WHERE customer = who;\n  SELECT ';';\nEND",
        "FUNCTION doubled(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
        "EVENT tidy ON SCHEDULE EVERY 1 DAY STARTS '2030-01-01' DO DELETE FROM audit",
    ):
        cursor.execute(f"CREATE DEFINER = app@'%' {sql}")


def traffic(connect):
    """Twelve reads, one CALL, and three transactions of three sessions that overlap."""
    reader, buyer, pooled = (connect(database="shop").cursor() for _ in range(3))
    pooled.execute("SET autocommit = 0")
    buyer.execute("BEGIN")
    buyer.execute("INSERT INTO orders (customer, total) VALUES (7, 20)")
    pooled.execute("UPDATE stock.levels SET n = n - 1 WHERE sku = 'o''clock'")
    for number in range(1, 10):
        reader.execute(f"SELECT total FROM orders WHERE id = {number}")
    buyer.execute("UPDATE orders SET total = total + 1 WHERE id = LAST_INSERT_ID()")
    pooled.execute("COMMIT")
    buyer.execute("COMMIT")
    for customers in ("3", "4, 5"):
        reader.execute(f"/* report */ SELECT id\n# by customer\nFROM orders\nWHERE customer IN ({customers})")
    reader.execute("CALL history(3)")
    reader.execute("SHOW TABLES")
    reader.execute("SELECT COUNT(*) FROM information_schema.tables")
    reader.connection.select_db("stock")
    reader.execute("SELECT n FROM levels WHERE sku = 'a'")
    pooled.execute("SELECT doubled(total) FROM orders WHERE id = 1 FOR UPDATE")
    pooled.execute("ROLLBACK")
    pooled.execute("DELETE FROM orders WHERE id = 2")
    for cursor in (reader, buyer, pooled):
        cursor.connection.close()
