from concurrent.futures import ThreadPoolExecutor

import torch

from seqloom.training.cores import among_cores, thread_count


def test_workers_have_one_thread_and_a_new_thread_meanwhile_has_all():
    def counts(_):
        with ThreadPoolExecutor(1) as other:
            return torch.get_num_threads(), other.submit(torch.get_num_threads).result()

    with thread_count(3):
        assert list(among_cores(counts, range(5))) == [(1, 3)] * 5
        assert list(among_cores(counts, range(1))) == [(3, 3)]
