"""The warehouse job on Spark, beside Spark ML's KMeans: python -m benchmarks.warehouse [--orders N ...]

Spark runs as a standalone cluster on the loopback address, with two executor processes of one core each.
Both sweeps, K=2 to 10, start from the customers cached in Spark. Ours includes fetching the sample, scaling it
and the silhouettes. Spark ML is timed on its fits alone, at its defaults. Inertia is measured on every customer.
"""

import argparse
import os
import resource
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyspark
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import DataFrame, SparkSession

from segmentation import segment_warehouse
from segmentation.segments import points
from segmentation.segments.model import Model
from segmentation.shop.choices import Choices
from segmentation.warehouse.dialects import translate, with_steps
from segmentation.warehouse.engine import Remote, connect
from segmentation.warehouse.sql import distance_steps
from segmentation.warehouse.table_reading import SAMPLE, draw_sample, read
from segmentation.warehouse.table_roles import look_at

KS = range(2, 11)
HOST = "127.0.0.1"
EXECUTORS = 2


@contextmanager
def cluster(folder: Path, memory: str) -> Iterator[SparkSession]:
    home = Path(pyspark.__file__).parent
    os.environ |= {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": HOST}
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    master = f"spark://{HOST}:{port}"
    worker = ["--cores", "1", "--memory", memory, "--work-dir"]
    daemons = [["master.Master", "--port", str(port)]]
    daemons += [["worker.Worker", *worker, str(folder / f"worker{i}"), master] for i in range(EXECUTORS)]
    quiet = {"SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -Dspark.ui.enabled=false"}
    with ExitStack() as running:
        for kind, *options in daemons:
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{kind}", "--host", HOST, "--webui-port", "0"]
            process = running.enter_context(
                subprocess.Popen([*command, *options], env=os.environ | quiet, stderr=subprocess.DEVNULL)
            )
            running.callback(process.terminate)
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.driver.host": HOST,
            "spark.driver.memory": "1g",
            "spark.executor.memory": memory,
            "spark.cores.max": EXECUTORS,
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
            "spark.sql.shuffle.partitions": "8",
            "spark.sql.warehouse.dir": str(folder / "tables"),
        }
        yield running.enter_context(SparkSession.builder.master(master).config(map=settings).getOrCreate())


def generate(spark: SparkSession, orders: int) -> str:
    """Five orders a customer, unevenly spread, with refunds, cancelled orders and blank ids."""
    spark.sql(
        f"""SELECT id AS order_id,
            IF(rand(1) < 0.02, NULL, 1 + CAST(POWER(rand(2), 2) * {orders // 5} AS BIGINT)) AS customer_id,
            DATE_ADD(DATE '2023-01-01', CAST(rand(3) * 730 AS INT)) AS order_date,
            CAST(EXP(3.5 + 0.9 * randn(4)) * IF(rand(5) < 0.03, -1, 1) AS DECIMAL(12, 2)) AS amount,
            IF(rand(6) < 0.04, 'cancelled', 'paid') AS status
        FROM range(0, {orders}, 1, 8)"""
    ).write.saveAsTable(table := f"orders_{orders}")
    return table


def whole_job(spark: SparkSession, table: str) -> tuple[Model, list[str]]:
    began = time.perf_counter()
    outcome = segment_warehouse(spark, table, into=f"{table}_segments")
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    counts = (outcome.summary["receipt"]["rows"], outcome.summary["customers"])
    assert spark.table(f"{table}_segments").count() == counts[1]
    return outcome.model, [*(f"{count:,}" for count in counts), f"{seconds:.1f} s", f"{peak:.0f} MB"]


def sweeps(spark: SparkSession, table: str, model: Model, ks: range = KS) -> list[str]:
    with connect(spark, writing=False) as engine:
        found = read(*look_at(engine, table, Choices()), None, None, SAMPLE)  # which caches the customers
        features = found.sample.features
        began = time.perf_counter()
        sample = replace(found.sample, table=draw_sample(Remote(engine, found.everyone), features, SAMPLE))
        fits = points.sweep(points.to_points(sample)).fits
        ours = time.perf_counter() - began

        columns = [f"scaled_{feature}" for feature in model.features]
        select = f"SELECT {', '.join(columns)} FROM scaled WHERE recency_days IS NOT NULL"
        scaled = spark.sql(translate(with_steps(found.everyone | distance_steps(model, features), select), "spark"))
        vectors = VectorAssembler(inputCols=columns, outputCol="features").transform(scaled).select("features").cache()
        vectors.count()
        began = time.perf_counter()
        peers = {k: KMeans(k=k, seed=0).fit(vectors).clusterCenters() for k in ks}
        theirs = time.perf_counter() - began
        vectors.unpersist()
        excess = [inertia(scaled, fits[k].centers) / inertia(scaled, np.array(peers[k])) - 1 for k in ks]
    return [f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}", f"{min(excess):+.2%} to {max(excess):+.2%}"]


def inertia(scaled: DataFrame, centres: np.ndarray) -> float:
    distances = [
        " + ".join(f"POWER({column} - ({at:.17e}), 2)" for column, at in zip(scaled.columns, centre, strict=True))
        for centre in centres
    ]
    return scaled.selectExpr(f"SUM(LEAST({', '.join(distances)}))").collect()[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--orders", type=int, nargs="+", default=[2_000_000, 20_000_000])
    parser.add_argument("--executor-memory", default="4g")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, cluster(Path(folder), options.executor_memory) as spark:
        # Java's warm-up is not timed, for either side.
        sweeps(spark, table := generate(spark, 9_999), whole_job(spark, table)[0], KS[:2])
        executors = len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) - 1
        print(f"Spark {spark.version}, {executors} executor processes of one core and {options.executor_memory}.\n")
        print(
            "| Orders | Customers | Whole job | Peak Python memory | Our sweep | Spark ML sweep | Times faster "
            "| Our inertia over Spark ML's |\n" + "| ---: " * 8 + "|"
        )
        for orders in sorted(options.orders):
            table = generate(spark, orders)
            model, figures = whole_job(spark, table)
            print("|", " | ".join(figures + sweeps(spark, table, model)), "|", flush=True)


if __name__ == "__main__":
    main()
