"""What keeps a child process's libraries to one core."""

# Each of these environment variables is read when its library loads.
BLAS_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
OPENCV_THREAD_LIMIT = "OPENCV_FOR_THREADS_NUM"
ONE_CORE = dict.fromkeys((*BLAS_THREAD_LIMITS, OPENCV_THREAD_LIMIT, "LOKY_MAX_CPU_COUNT"), "1")
