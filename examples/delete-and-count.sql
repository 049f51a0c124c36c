-- A DELETE over a sequential scan, while another backend appends rows.
--
--   streamcheck run examples/delete-and-count.sql
--
-- streamcheck: relations orders
-- streamcheck: parameter rows 0..3000
-- streamcheck: parameter one_in 2, 7, 100

-- streamcheck: setup
CREATE TABLE orders (id int, note text);
INSERT INTO orders SELECT id, repeat('x', 200) FROM generate_series(1, :rows) id;

-- streamcheck: operation
DELETE FROM orders WHERE id > 0 AND id % :one_in = 0 RETURNING id;

-- streamcheck: observe
SELECT count(*), sum(id) FROM orders;

-- streamcheck: expect
SELECT count(*) = :rows - :rows / :one_in FROM orders WHERE id > 0;

-- streamcheck: event grow
INSERT INTO orders SELECT -id, repeat('y', 200) FROM generate_series(1, 200) id;
