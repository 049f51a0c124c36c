-- A third-party extension: building an HNSW index scans the table through a stream.
--
--   micromamba create -y -p /tmp/pgvector -c conda-forge postgresql=18 pgvector
--   streamcheck run --pg /tmp/pgvector examples/pgvector.sql
--
-- streamcheck: relations items, items_by_position
-- streamcheck: parameter items 1..300

-- streamcheck: setup
CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE items (id int, position vector(2), note text);
INSERT INTO items SELECT id, ARRAY[id, 0], repeat('x', 900) FROM generate_series(1, :items) id;
SET enable_seqscan = off;
SET hnsw.ef_search = 1000;

-- streamcheck: operation
CREATE INDEX items_by_position ON items USING hnsw (position vector_l2_ops);

-- streamcheck: observe
SELECT id FROM items ORDER BY position <-> '[0,0]' LIMIT 10;

-- streamcheck: expect
SELECT count(*) = :items FROM (SELECT FROM items ORDER BY position <-> '[0,0]' LIMIT 1000) found;
