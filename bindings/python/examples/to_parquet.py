"""Turns a folder into Parquet on Spark: python bindings/python/examples/to_parquet.py FOLDER OUTPUT"""

import sys

import sieva.spark
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
files = spark.read.format("binaryFile").option("recursiveFileLookup", True).load(sys.argv[1])
sieva.spark.extract(files).write.parquet(sys.argv[2])
