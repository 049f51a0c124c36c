-- The probe's functions. Every cluster has them, in a schema that outlives the fixtures.
CREATE SCHEMA streamcheck;
SET search_path = streamcheck;

CREATE FUNCTION seed() RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_seed';
CREATE FUNCTION prepare(resets_cache bool) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_prepare';
CREATE FUNCTION inspect() RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_inspect';
CREATE FUNCTION page_digests(first_transaction int8) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_page_digests';
CREATE FUNCTION wal_blocks(since pg_lsn) RETURNS SETOF text
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_wal_blocks';

CREATE FUNCTION evict(regclass) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_evict';
CREATE FUNCTION add_new_pages(regclass, pages int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_add_new_pages';
CREATE FUNCTION add_hole(regclass, blocks int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_add_hole';
CREATE FUNCTION index_entries(regclass) RETURNS SETOF tid
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_index_entries';
