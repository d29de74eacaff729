"""`fcakit compile`."""


def compile() -> None:
    """Compile the common kernels now, so that no later run waits for them.

    They go to FCAKIT_CACHE_DIR, or else to the user's cache folder.

    Example: fcakit compile
    """
    import fcakit as fca
    from fcakit.workflows.preparing import compile_kernels

    with fca.limits():
        print(f"The kernels are in {compile_kernels()}")
