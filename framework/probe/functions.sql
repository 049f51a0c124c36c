-- The probe's functions. Every cluster has them, in a schema that outlives the fixtures.
CREATE SCHEMA streamcheck;
GRANT USAGE ON SCHEMA streamcheck TO PUBLIC;  -- a SQL target may SET ROLE
SET search_path = streamcheck;

CREATE FUNCTION seed() RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_seed';
CREATE FUNCTION prepare(resets_cache bool, for_aftermath bool) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_prepare';
CREATE FUNCTION join_run() RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_join';
CREATE FUNCTION inspect(with_aftermath bool) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_inspect';
CREATE FUNCTION has_caller(hook int) RETURNS bool
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_has_caller';
CREATE FUNCTION page_digests(first_transaction int8, in_full bool, places int8[]) RETURNS SETOF text
  LANGUAGE c AS 'streamcheck_probe', 'streamcheck_page_digests';
CREATE FUNCTION wal_blocks(since pg_lsn) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_wal_blocks';

CREATE FUNCTION checkpoint() RETURNS void
  LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN CHECKPOINT; END';
CREATE FUNCTION evict(regclass) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_evict';
CREATE FUNCTION evict_some(regclass, first_block int, blocks int, percent int, seed int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_evict_some';
CREATE FUNCTION add_new_pages(regclass, pages int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_add_new_pages';
CREATE FUNCTION add_hole(regclass, blocks int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_add_hole';
CREATE FUNCTION index_entries(regclass) RETURNS SETOF tid
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_index_entries';

-- What actors do to the case's relation of this number.
CREATE FUNCTION read_blocks(relation int, first_block int, blocks int, streamed bool) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_read_blocks';
CREATE FUNCTION evict_watched(relation int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_evict_watched';
CREATE FUNCTION invalidate_watched(relation int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_invalidate_watched';

-- What the last index cleanup under test returned.
CREATE FUNCTION index_statistics(OUT pages int8, OUT tuples int8, OUT estimated bool,
                                 OUT removed int8, OUT deleted_pages int8, OUT free_pages int8)
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_index_statistics';

-- Expectations read pages themselves, so that they share no code with the path under test. Those
-- that do list pageinspect, which is created later.
SET check_function_bodies = off;
CREATE FUNCTION blocks_in(regclass) RETURNS int LANGUAGE sql
  RETURN pg_relation_size($1) / 8192;
CREATE FUNCTION uint16_at(page bytea, byte int) RETURNS int LANGUAGE sql IMMUTABLE
  RETURN get_byte(page, byte) + 256 * get_byte(page, byte + 1);
CREATE FUNCTION uint32_at(page bytea, byte int) RETURNS int8 LANGUAGE sql IMMUTABLE
  RETURN uint16_at(page, byte) + 65536::int8 * uint16_at(page, byte + 2);
CREATE FUNCTION is_new(page bytea) RETURNS bool LANGUAGE sql IMMUTABLE
  RETURN uint16_at(page, 14) = 0;
CREATE FUNCTION item_count(page bytea) RETURNS int LANGUAGE sql IMMUTABLE
  RETURN greatest(uint16_at(page, 12) - 24, 0) / 4;
CREATE FUNCTION pages_of(regclass) RETURNS TABLE (block int, page bytea) LANGUAGE sql STABLE AS $$
  SELECT block, get_raw_page($1::text, block) FROM generate_series(0, blocks_in($1) - 1) block $$;
CREATE FUNCTION items_of(regclass)
  RETURNS TABLE (block int, address tid, is_stub bool, is_deleted bool, is_frozen bool, bytes int2)
  LANGUAGE sql STABLE AS $$
  SELECT block, format('(%s,%s)', block, lp)::tid, lp_flags = 3, t_xmax::text <> '0',
         t_infomask & 768 = 768, lp_len
  FROM pages_of($1), heap_page_items(page) WHERE lp_flags <> 0 $$;
RESET check_function_bodies;

-- `settings` are SET LOCAL statements.
CREATE FUNCTION plan_of(settings text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  line text;
  plan text = '';
BEGIN
  EXECUTE settings;
  FOR line IN EXECUTE 'EXPLAIN (COSTS off) ' || query LOOP
    plan = plan || line || ' ';
  END LOOP;
  RETURN plan;
END $$;
