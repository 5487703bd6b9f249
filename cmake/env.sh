# shellcheck shell=bash
# The environment of `./dev exec`. Set-up links it as .deps/env.sh; source that from bash to run programs
# that are already built.

kiln_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
kiln_vulkan=$kiln_root/.deps/drivers/share/vulkan

export PATH=${KILN_BUILD_DIR:-$kiln_root/build}/bin:$PATH
export LD_LIBRARY_PATH=$kiln_root/.deps/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# Added to the system's drivers and layers, so that a real GPU is still found.
export VK_ADD_DRIVER_FILES=$kiln_vulkan/icd.d${VK_ADD_DRIVER_FILES:+:$VK_ADD_DRIVER_FILES}
export VK_ADD_LAYER_PATH=$kiln_vulkan/explicit_layer.d${VK_ADD_LAYER_PATH:+:$VK_ADD_LAYER_PATH}

# Subgroups of 8: the only width at which lavapipe's cooperative matrices work.
export LP_NATIVE_VECTOR_WIDTH=${LP_NATIVE_VECTOR_WIDTH:-256}

# These take effect only in a program that enables the layer.
export VK_LAYER_VALIDATE_SYNC=1
export VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1

unset kiln_root kiln_vulkan
