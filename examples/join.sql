-- Two scans in one query. It writes nothing, so its tables are reused and cases run faster.
--
--   streamcheck run examples/join.sql
--
-- streamcheck: relations lines, orders
-- streamcheck: parameter orders 1..1000
-- streamcheck: parameter join_method enable_hashjoin, enable_mergejoin

-- streamcheck: setup
CREATE TABLE orders AS SELECT id, repeat('x', 300) AS note FROM generate_series(1, :orders) id;
CREATE TABLE lines AS SELECT id AS order_id, line, note FROM orders, generate_series(1, 3) line;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET :join_method = on;

-- streamcheck: operation read-only
SELECT line, count(*), sum(id) FROM orders JOIN lines ON order_id = id GROUP BY line ORDER BY line;

-- streamcheck: expect
SELECT count(*) = 3 * :orders FROM lines;
