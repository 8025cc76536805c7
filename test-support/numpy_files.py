"""Writes .npz files with numpy into a folder, and reads back the ones named."""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np

request = json.load(sys.stdin)
root = Path(request["folder"])
ramp = (np.arange(24).reshape(2, 3, 4) - 5) / 8
arrays = {
    **{dtype: ramp.astype(dtype) for dtype in ("float16", "float32", "float64")},
    "fortran": np.asfortranarray(ramp),
    "int64": np.array([2**62 + 1, -1]),
    "bool": np.array([True, False]),
    "scalar": np.float32(3),
    "empty": np.zeros((0, 3)),
}
np.savez(root / "plain.npz", **arrays)
np.savez_compressed(root / "compressed.npz", **arrays)
np.savez(root / "big-endian.npz", swapped=ramp.astype(">f4"))
np.savez(root / "pickled.npz", state={"a": 1})
np.savez(root / "int8.npz", small=np.int8([1]))
# With no size small enough for the old records, the file is laid out as one of over 4 GiB is.
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0
np.savez(root / "zip64.npz", **arrays)

described = lambda array: [str(array.dtype), array.shape, array.ravel().tolist()]
print(json.dumps([{key: described(array) for key, array in np.load(root / name).items()} for name in request["read"]]))
