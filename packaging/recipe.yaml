# The conda package. scripts/package builds it, and sets the version and the source.

package:
  name: sweatbox
  version: ${{ env.get("SWEATBOX_VERSION") }}

source:
  path: ${{ env.get("SWEATBOX_SOURCE") }}

build:
  number: 0
  script:
    env:
      # Cargo keeps the user's own settings and downloads.
      CARGO_HOME: ${{ env.get("CARGO_HOME") }}
    content: |
      export LIBCLANG_PATH="$BUILD_PREFIX/lib"
      export BINDGEN_EXTRA_CLANG_ARGS="--sysroot=$CONDA_BUILD_SYSROOT"
      export PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig"
      cargo install --locked --no-track --path . --root "$PREFIX"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - rust >=1.95
    - clang
    - libclang
    - pkg-config
  host:
    # The GPL build has x264 and x265.
    - ffmpeg 8.* gpl_*
  run:
    - ffmpeg * gpl_*
    - libvulkan-loader
    - mesa-lavapipe

about:
  summary: Headless playblasts, skinning comparisons and turntables of rigged characters, with or without a GPU
  license: MIT OR Apache-2.0
  license_file: [LICENSE-MIT, LICENSE-APACHE, LICENSE-DEJAVU]
