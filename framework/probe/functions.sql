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
CREATE FUNCTION report_scan_location(regclass, block int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_report_scan_location';
CREATE FUNCTION index_entries(regclass) RETURNS SETOF tid
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_index_entries';

-- What actors do to the case's relation of this number.
CREATE FUNCTION read_blocks(relation int, first_block int, blocks int, streamed bool) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_read_blocks';
CREATE FUNCTION evict_watched(relation int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_evict_watched';
CREATE FUNCTION invalidate_watched(relation int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_invalidate_watched';
CREATE FUNCTION collect_awaited_reads() RETURNS void
  LANGUAGE c AS 'streamcheck_probe', 'streamcheck_collect_awaited_reads';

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

-- Removes what a SQL target may have made outside the schema public.
CREATE FUNCTION statements_that_clean_up() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT format(command, (pg_identify_object(tableoid, oid, 0)).identity)
  FROM (SELECT 1, 'DROP EVENT TRIGGER %s', tableoid, oid FROM pg_event_trigger
        UNION ALL SELECT 2, 'DROP PUBLICATION %s', tableoid, oid FROM pg_publication
        UNION ALL SELECT 3, 'DROP EXTENSION %s CASCADE', tableoid, oid FROM pg_extension
        UNION ALL SELECT 4, 'DROP SCHEMA %s CASCADE', tableoid, oid FROM pg_namespace
                  WHERE nspname !~ '^(pg_|public$)'
        UNION ALL SELECT 5, 'DROP FOREIGN DATA WRAPPER %s CASCADE', tableoid, oid
                  FROM pg_foreign_data_wrapper
        UNION ALL SELECT 5, 'DROP ACCESS METHOD %s CASCADE', tableoid, oid FROM pg_am
        UNION ALL SELECT 5, 'DROP LANGUAGE %s CASCADE', tableoid, oid FROM pg_language
        UNION ALL SELECT 5, 'DROP CAST %s CASCADE', tableoid, oid FROM pg_cast
        UNION ALL SELECT 6, 'DROP DATABASE %s', tableoid, oid FROM pg_database
        UNION ALL SELECT 7, 'DROP SCHEMA public CASCADE', tableoid, oid FROM pg_tablespace
        UNION ALL SELECT 8, 'DROP TABLESPACE %s', tableoid, oid FROM pg_tablespace
        UNION ALL SELECT 9, 'DROP OWNED BY %1$s CASCADE; DROP ROLE %1$s', tableoid, oid FROM pg_authid
       ) made (rank, command, tableoid, oid)
  WHERE oid > (SELECT oid FROM pg_type WHERE typname = 'last_of_the_template')
  ORDER BY rank $$;

-- The reads that EXPLAIN (IO) counts for the scans of t. Before 19 there is no such count.
CREATE FUNCTION reads_explained(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  counts bool = current_setting('server_version_num')::int >= 190000;
  plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (ANALYZE, FORMAT JSON%s) %s', CASE WHEN counts THEN ', IO' END, query)
    INTO plan;
  IF NOT counts THEN RETURN 'none'; END IF;
  RETURN (SELECT coalesce(sum((scan -> 'I/O Count')::int8), 0)
          FROM jsonb_path_query(plan, 'strict $.** ? (@."Relation Name" == "t")') scan);
END $$;

-- Makes a test's table larger, and keeps its own rows where they are. It adds copies of them, in
-- which the first number of a value may be a new one. Of the copies it then deletes some here and
-- there, and a run of whole blocks.
CREATE FUNCTION vary_table(tab regclass, more_rows int, spread int, new_values int,
                           dead_percent int, emptied_percent int) RETURNS void
  LANGUAGE plpgsql SET session_replication_role = replica SET client_min_messages = error AS $$
DECLARE
  own_rows text = format('(SELECT * FROM ONLY %s LIMIT %s) own', tab, more_rows);
  first_block int = pg_relation_size(tab) / 8192;
  col record;
  names text[];
  copied text[];
  renewed text[];
  renewal text;
  list text;
  row_count int8;
  added int8 = 0;
BEGIN
  EXECUTE 'SELECT count(*) FROM ' || own_rows INTO row_count;
  IF row_count = 0 THEN RETURN; END IF;
  IF spread > 0 THEN EXECUTE format('ALTER TABLE %s SET (fillfactor = %s)', tab, 100 - 30 * spread); END IF;
  FOR col IN SELECT attname, format_type(atttypid, atttypmod) AS type,
                    new_values > 0 OR EXISTS (SELECT FROM pg_index WHERE indrelid = tab AND indisunique
                                          AND attnum = ANY (indkey)) AS is_renewed
             FROM pg_attribute
             WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
  LOOP
    names = names || quote_ident(col.attname);
    copied = copied || format('own.%I', col.attname);
    renewal = format('regexp_replace(own.%I::text, ''[0-9]+|$'', (1000 + serial.n)::text)::%s',
                     col.attname, col.type);
    BEGIN
      EXECUTE format('SELECT count(%s) FROM (VALUES (1), (%s)) serial (n), %s', renewal, more_rows, own_rows);
    EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation OR check_violation THEN
      col.is_renewed = false;
    END;
    renewed = renewed || CASE WHEN col.is_renewed THEN renewal ELSE format('own.%I', col.attname) END;
  END LOOP;

  FOREACH list IN ARRAY ARRAY[array_to_string(renewed, ', '), array_to_string(copied, ', ')] LOOP
    BEGIN
      EXECUTE format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM '
                     '(SELECT n, n %% %s AS place FROM generate_series(1, %s) n) serial JOIN '
                     '(SELECT row_number() OVER () - 1 AS streamcheck_place, * FROM %s) own '
                     'ON own.streamcheck_place = serial.place ORDER BY serial.n ON CONFLICT DO NOTHING',
                     tab, array_to_string(names, ', '), list, row_count, more_rows, own_rows);
      GET DIAGNOSTICS added = ROW_COUNT;
      EXIT;
    EXCEPTION WHEN OTHERS THEN
      IF SQLSTATE IN ('XX001', 'XX002', '53000') THEN RAISE; END IF;
    END;
  END LOOP;
  -- The constraints allow no copy, but old versions take up blocks too.
  FOR round IN 1 .. CASE WHEN added = 0 THEN least(more_rows / row_count, 200) ELSE 0 END LOOP
    EXECUTE format('UPDATE ONLY %s SET %2$s = %2$s', tab, names[1]);
  END LOOP;

  IF added = 0 OR dead_percent + emptied_percent = 0 THEN RETURN; END IF;
  EXECUTE format('DELETE FROM ONLY %s WHERE age(xmin) <= 0 AND (abs(hashtext(ctid::text) %% 100) < %s '
                 'OR ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'')', tab, dead_percent, first_block,
                 first_block + (pg_relation_size(tab) / 8192 - first_block) * emptied_percent / 100);
END $$;
