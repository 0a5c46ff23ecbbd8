# The server calls only the core of llama.cpp, and the rest would double the time of the build.
set(LLAMA_BUILD_COMMON OFF)
