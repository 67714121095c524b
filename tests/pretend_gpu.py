"""What a GPU demands of a program, on a CPU. It shows nothing of CUDA's own kernels."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

DEVICE = torch.device("meta")
aten = torch.ops.aten
_MAY_MIX = {aten.copy_, aten._to_copy, aten.to, aten.index, aten.index_put_, aten.index_put}
# Their result, or its size, is needed on the host.
_WAITING = {aten._local_scalar_dense, aten.item, aten.nonzero, aten.unique_consecutive}
_WAITING |= {aten.masked_select, aten.bincount, aten._coalesce, aten.is_nonzero}


class Far(torch.Tensor):
    """Claims to be on another device, and holds its values on the CPU."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, near):
        layout = near.shape, near.stride(), near.storage_offset()
        with torch.inference_mode(near.is_inference()):
            far = cls._make_wrapper_subclass(cls, *layout, dtype=near.dtype, device=DEVICE)
        far.near = near
        return far

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), options=None):
        raise AssertionError(f"{operation} ran outside PretendGpu")


class PretendGpu(TorchDispatchMode):
    """Refuses to mix devices, and counts the times that the host would wait."""

    waits = operations = 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options, kind = options or {}, operation.overloadpacket
        leaves = tree_leaves((arguments, options))
        tensors = [each for each in leaves if isinstance(each, torch.Tensor)]
        devices = [each for each in leaves if isinstance(each, torch.device)]
        reads_far = any(isinstance(each, Far) for each in tensors)
        is_far = DEVICE in devices if devices else reads_far
        if reads_far and kind not in _MAY_MIX:
            assert all(isinstance(t, Far) or not t.ndim for t in tensors), f"{operation} mixes"
        self.waits += reads_far and (kind in _WAITING or not is_far)
        self.operations += reads_far

        def near(value):
            if isinstance(value, torch.device):
                return torch.device("cpu")
            return value.near if isinstance(value, Far) else value

        result = operation(*tree_map(near, arguments), **tree_map(near, options))
        if not is_far:
            return result
        if operation._schema.is_mutable and result is near(arguments[0]):
            return arguments[0]
        return tree_map(lambda r: Far(r) if isinstance(r, torch.Tensor) else r, result)


class Tape(TorchDispatchMode):
    """As a CUDA graph does, replays the very operations and Python numbers that it once saw."""

    def __init__(self):
        super().__init__()
        self.steps = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        assert operation.overloadpacket not in _WAITING, f"{operation} cannot be recorded"
        result = operation(*arguments, **options or {})
        self.steps.append((operation, arguments, options or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for operation, arguments, options, result in self.steps:
            again = operation(*arguments, **options)
            for old, new in zip(tree_leaves(result), tree_leaves(again), strict=True):
                if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                    old.copy_(new)


class TapeRecorder:
    def record(self, step):
        with Tape() as tape:
            figures = step()
        return tape.replay, figures
