-- Writes three Parquet files with the columns of TPC-H that the queries read, into the working directory. The values follow
-- the distributions in the benchmark's specification, but are not those of its generator. Set the variable scale first:
--
--   duckdb -cmd 'SET VARIABLE scale = 1' < tables.sql
CREATE MACRO pick(n, column_number, lo, hi) AS lo + (hash(n * 16 + column_number) % (hi - lo + 1)::UBIGINT)::BIGINT;
CREATE MACRO scaled(amount) AS (amount * getvariable('scale'))::BIGINT;

COPY (
    SELECT
        key AS c_custkey,
        printf('Customer#%09d', key) AS c_name,
        ['AUTOMOBILE', 'BUILDING', 'FURNITURE', 'HOUSEHOLD', 'MACHINERY'][pick(key, 0, 1, 5)] AS c_mktsegment
    FROM range(1, scaled(150000) + 1) AS keys (key)
) TO 'customer.parquet';

-- Eight of every 32 keys are used, and every third customer has no order.
CREATE VIEW headers AS
SELECT
    n // 8 * 32 + n % 8 + 1 AS key,
    pick(n, 1, 0, scaled(50000) - 1) * 3 + pick(n, 2, 1, 2) AS customer,
    DATE '1992-01-01' + pick(n, 3, 0, 2405)::INTEGER AS ordered,
    pick(n, 4, 1, 7) AS lines
FROM range(scaled(1500000)) AS numbers (n);

CREATE VIEW lines AS
SELECT
    key AS l_orderkey,
    pick(n, 5, 1, 50)::DECIMAL(15, 2) AS l_quantity,
    (pick(n, 5, 1, 50) * pick(n, 6, 90000, 209900) * 0.01)::DECIMAL(15, 2) AS l_extendedprice,
    (pick(n, 7, 0, 10) * 0.01)::DECIMAL(15, 2) AS l_discount,
    (pick(n, 8, 0, 8) * 0.01)::DECIMAL(15, 2) AS l_tax,
    ordered + pick(n, 9, 1, 121)::INTEGER AS l_shipdate,
    CASE
        WHEN l_shipdate + pick(n, 10, 1, 30)::INTEGER > DATE '1995-06-17' THEN 'N'
        ELSE ['A', 'R'][pick(n, 11, 1, 2)]
    END AS l_returnflag,
    CASE WHEN l_shipdate > DATE '1995-06-17' THEN 'O' ELSE 'F' END AS l_linestatus
FROM (SELECT *, key * 8 + unnest(range(lines)) AS n FROM headers);

COPY lines TO 'lineitem.parquet';

COPY (
    SELECT key AS o_orderkey, customer AS o_custkey, total::DECIMAL(15, 2) AS o_totalprice, ordered AS o_orderdate, 0 AS o_shippriority
    FROM headers
    JOIN (
        SELECT l_orderkey AS key, sum(l_extendedprice * (1 + l_tax) * (1 - l_discount)) AS total FROM 'lineitem.parquet' GROUP BY key
    ) USING (key)
    ORDER BY key
) TO 'orders.parquet';
