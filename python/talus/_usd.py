"""Recordings as USD: a prim for each kind, with a time sample for each frame."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from talus._arguments import Array
from talus._core import BadInput

try:
    from pxr import Sdf, Tf, Usd, UsdGeom
except ImportError as error:
    raise ImportError("writing USD needs the package usd-core, which the extra talus[usd] installs") from error

Columns = Mapping[str, Array]
# Of the mean length of the contacts.
CONTACT_WIDTH = 0.1
# The prims have these as their own attributes.
SHAPE_COLUMNS = ("position", "triangles", "id")


def is_earlier_export(path: Path) -> bool:
    try:
        layer = Sdf.Layer.OpenAsAnonymous(str(path), metadataOnly=True)
    except Tf.ErrorException:
        return False
    return bool(layer and layer.customLayerData.get("creator") == "talus")


def set_shape(stage: Any, kind: str, columns: Columns, time: int) -> tuple[Any, str]:
    """Return the prim, and how its other columns are spread over it."""
    points = columns["position"].reshape(-1, 3).astype(np.float32)
    reach = float(columns["radius"].max(initial=0)) if "radius" in columns else 0
    if "triangles" in columns:
        prim = UsdGeom.Mesh.Define(stage, f"/talus/{kind}")
        prim.CreateSubdivisionSchemeAttr("none")
        prim.CreateDoubleSidedAttr(True)
        prim.CreateFaceVertexCountsAttr().Set(np.full(len(columns["triangles"]), 3, np.int32), time)
        prim.CreateFaceVertexIndicesAttr().Set(columns["triangles"].ravel().astype(np.int32), time)
    elif kind in ("contact", "bond"):
        prim = UsdGeom.BasisCurves.Define(stage, f"/talus/{kind}")
        prim.CreateTypeAttr("linear")
        prim.CreateCurveVertexCountsAttr().Set(np.full(len(points) // 2, 2, np.int32), time)
        width = CONTACT_WIDTH * np.linalg.norm(points[::2] - points[1::2], axis=1).sum() / max(len(points) // 2, 1)
        prim.CreateWidthsAttr().Set(np.full(len(points), width, np.float32), time)
    else:
        prim = UsdGeom.Points.Define(stage, f"/talus/{kind}")
        prim.CreateWidthsAttr().Set(2 * columns["radius"], time)
        if kind != "member":  # those have their bodies' ids
            prim.CreateIdsAttr().Set(columns["id"], time)
    prim.CreatePointsAttr().Set(points, time)
    if len(points) > 0:
        prim.CreateExtentAttr().Set(np.array([points.min(0) - reach, points.max(0) + reach], np.float32), time)
    return prim, "uniform" if kind in ("wall", "surface", "contact", "bond") else "vertex"


def set_columns(prim: Any, interpolation: str, columns: Columns, time: int) -> None:
    for name, values in columns.items():
        if name not in SHAPE_COLUMNS:
            of_type = Sdf.ValueTypeNames.Float3Array if values.ndim == 2 else Sdf.ValueTypeNames.FloatArray
            primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, of_type, interpolation)
            primvar.Set(values.astype(np.float32), time)


def write_usd(frames: Sequence[Mapping[str, Columns]], path: Path) -> None:
    if path.suffix.lower() not in (".usd", ".usda", ".usdc"):
        raise BadInput(f"path: {path} does not end as a USD file does; use .usdc, .usda or .usd")
    if not path.parent.is_dir():
        raise BadInput(f"path: there is no folder {path.parent}; make it first")
    if path.exists() and not is_earlier_export(path):
        raise BadInput(f"path: {path} is there, and talus did not write it; choose another name")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = f"{folder}/draft{path.suffix.lower()}"
        stage = Usd.Stage.CreateNew(draft)
        stage.GetRootLayer().customLayerData = {"creator": "talus"}
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
        UsdGeom.SetStageMetersPerUnit(stage, 1)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/talus").GetPrim())
        stage.SetStartTimeCode(0)
        stage.SetEndTimeCode(len(frames) - 1)
        for time, frame in enumerate(frames):
            for kind, columns in frame.items():
                if kind != "grid":
                    set_columns(*set_shape(stage, kind, columns, time), columns, time)
        stage.Save()
        os.replace(draft, path)
