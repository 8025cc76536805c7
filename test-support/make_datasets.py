"""Bakes small datasets of each kind with the official harness, into the folder named on standard input."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from whestbench.dataset import create_dataset
from whestbench.dataset_io import combine_split_datasets

root = Path(json.load(sys.stdin))
SHARD = "data/public-00000-of-00001.parquet"


def bake(name, seeds, width=8, depth=3, **options):
    return create_dataset(
        n_mlps=len(seeds), n_samples=500, width=width, depth=depth, mlp_seeds=seeds, output_path=root / name, **options
    )


def variant(name, source, change=lambda table: table, metadata=(), **layout):
    folder = shutil.copytree(source, root / name)
    pq.write_table(change(pq.read_table(source / SHARD)), folder / SHARD, **layout)
    about = json.loads((source / "metadata.json").read_text())
    (folder / "metadata.json").write_text(json.dumps({**about, **dict(metadata)}))


def with_seeds(seeds):
    return lambda table: table.set_column(2, "mlp_seed", pa.array(seeds, pa.int64()))


def with_weights(weights):
    return lambda table: table.set_column(3, "weights", pa.array([list(map(list, layers)) for layers in weights]))


def weights_of(folder):
    column = pq.read_table(folder / SHARD)["weights"].combine_chunks()
    return getattr(column, "storage", column).flatten().flatten().flatten().to_numpy()


plain = bake("plain", [2**63 - 1, 7, 2**53 + 1])
bake("keyed", [1, 2], seed_protocol_version="4.0", seed_salt="ab" * 32)
bake("withheld", [1, 2], seed_protocol_version="4.0", seed_salt="ab" * 32, salt_id="a", withhold_salt=True)
bake("partial", [1, 2, 3], mlp_range=(0, 2))
legacy = {"seed_protocol": {"name": "whestbench_seedsequence_hierarchy", "version": "2.0"}, "seed": 3}
variant("legacy", plain, with_seeds([11, 12, 13]), legacy, row_group_size=2)
variant("edited", plain, with_seeds([2**63 - 1, 8, 2**53 + 1]))

parts = [bake("a", [1, 2, 3], split="mini"), bake("b", [4, 5], split="full")]
splits = combine_split_datasets(parts, output_dir=root / "splits", default_split="mini", write_prepared_arrow=False)
whole = splits / "data/mini-00000-of-00001.parquet"
for index, rows in enumerate([[0, 1], [2]]):
    pq.write_table(pq.read_table(whole).take(rows), splits / f"data/mini-0000{index}-of-00002.parquet")
whole.unlink()

large = bake("large", [21, 22], width=256, depth=8)
variant("large-edited", large, with_seeds([21, 23]), row_group_size=1)
for version in ("1.0", "2.0"):
    for codec in ("none", "snappy"):
        layout = {"data_page_version": version, "compression": codec, "use_dictionary": False}
        variant(f"large-{version}-{codec}", large, row_group_size=1, **layout)
variant("large-split", large, use_dictionary=False, use_byte_stream_split=["weights.list.element.list.element.list.element"])
variant("large-checksums", large, write_page_checksum=True, data_page_size=50_000)
doubled = weights_of(large).reshape(2, 8, 256, 256).copy()
variant("large-doubles", large, with_weights(doubled.astype("float64")))
doubled[1, -1] *= 2
variant("large-last-layer", large, with_weights(doubled))
variant("biases", plain, lambda table: table.append_column("biases", table["all_layer_means"]))
variant("zstd", plain, compression="zstd")

# Protocol 2.0 with the MLPs of `whest run --seed 3`, and the same with the second one's last layer doubled.
streams = np.random.SeedSequence(3).spawn(6)
drawn = np.float32([np.random.default_rng(one).standard_normal((8, 256, 256)) * np.sqrt(2 / 256) for one in streams[::3]])
seeds = with_seeds([int(one.generate_state(1)[0]) for one in streams[2::3]])
variant("suite", large, lambda table: with_weights(drawn)(seeds(table)), legacy)
drawn[1, -1] *= 2
variant("suite-last-layer", large, lambda table: with_weights(drawn)(seeds(table)), legacy)
print("null")
