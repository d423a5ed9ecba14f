from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from workbench.arithmetic.threads import one_blas_thread


def test_the_limit_is_lifted_when_the_first_thread_in_is_not_the_last_out():
    blas = ThreadpoolController().select(user_api="blas")

    def counts():
        return [pool["num_threads"] for pool in blas.info()]

    with blas.limit(limits=2):
        before, first, second = counts(), one_blas_thread(), one_blas_thread()
        with ThreadPoolExecutor(1) as other:
            first.__enter__()
            other.submit(second.__enter__).result()
            assert counts() != before
            first.__exit__(None, None, None)
            other.submit(second.__exit__, None, None, None).result()
        assert counts() == before
