import { ALWAYS, type Programs } from "../program";

/** Programs whose work stays in the project or on this machine, though their words may sound otherwise. */
export const LOCAL_TOOLS: Programs = {
  // Their operands are files, patterns or text, and never a subcommand.
  [`pytest py.test unittest nosetests nose2 jest vitest mocha ava tap karma jasmine rspec phpunit pest behave ctest bats coverage
    nyc c8 mypy pyright pylint flake8 black isort autoflake autopep8 yapf pyupgrade bandit eslint prettier stylelint tsc tsgo
    rubocop phpstan psalm php-cs-fixer shellcheck shfmt hadolint yamllint markdownlint codespell gofmt goimports rustfmt
    clang-format clang-tidy gcc g++ cc c++ clang clang++ rustc javac kotlinc ld ar strip objcopy objdump nm readelf gdb lldb pdb
    debugpy cprofile timeit compileall py_compile venv virtualenv json.tool pydoc doctest sphinx-build esbuild rollup webpack
    swc babel terser postcss purgecss sass tailwindcss svgo protoc convert magick mogrify identify ffprobe sox pandoc pdflatex
    xelatex latexmk bibtex soffice libreoffice qpdf pdftk pdfcpu pdftotext gs tesseract whisper yt-dlp youtube-dl exiftool
    exiv2 optipng dot code codium subl idea xdg-open pbcopy pbpaste xclip xsel wl-copy notify-send terminal-notifier say espeak
    cowsay cowthink figlet pyfiglet toilet boxes tldr cheat info fzf ddgs sherlock cloc pygount tokei mktemp envsubst csplit
    libtool abbr nrm mkvpropedit gifsicle reset stty sync logger hyperfine nvidia-smi nvcc torchrun deepspeed spark-submit nano-pdf songsee manim ast-grep`]:
    {
      examples: {
        passes: [
          "pytest -k delete tests/test_send.py",
          "jest publish",
          "tldr deploy",
          "notify-send Done",
          "autoflake --remove-all-unused-imports a.py",
        ],
      },
    },
  [`composer bundle bundler pipenv rye pixi tox nox rustup nvm volta asdf sdk corepack tlmgr vcpkg nix nix-env stack ghcup
    rvm n fvm bower meteor cordova ionic pecl pio platformio arduino-cli cpanm luarocks lein rebar3 carthage tuist xcrun simctl cmake meson ninja bazel bazelisk buck2 pants scons zig ant ruff biome
    golangci-lint swiftlint turbo gulp grunt vite next nuxt nuxi astro ng nest svelte-kit gatsby parcel storybook playwright cypress
    hugo jekyll mkdocs docusaurus hexo zola mdbook quarto jupyter ipykernel expo react-native tauri electron-builder yo cookiecutter
    copier watchman ccache sccache ollama comfy comfy-cli vllm accelerate hyperframes gitnexus qmd`]: {
    verbs: "outward",
    examples: {
      deploy: ["hugo deploy", "mkdocs gh-deploy --force"],
      publish: ["quarto publish gh-pages"],
      passes: [
        "composer remove acme/deploy",
        "bundle update",
        "ng generate component send",
        "rustup toolchain remove nightly",
      ],
    },
  },
  // Like git's, their pushes and local rewrites are everyday work.
  "jj sl gt fossil git-lfs": {
    holds: { discard_changes: "purge|clean !-n|--dry-run", force_push: "git? push -f|--force|--deleted" },
    examples: { force_push: ["jj git push --deleted"], passes: ["jj git push", "jj bookmark delete old"] },
  },
  hub: {
    holds: {
      change_forge: "release? delete",
      publish_package: "release create",
      force_push: "push -f|--force",
    },
  },
  // Their `restore` fetches dependencies.
  "paket libman": { verbs: "outward", examples: { passes: ["paket restore"] } },
  // Its `push` is the name of an event.
  act: { examples: { passes: ["act push"] } },
  // The desktop's sound, light, windows and notices are as easily set back.
  "pactl wpctl amixer playerctl mpc brightnessctl dunstctl makoctl hyprsunset polybar-msg wmctrl yabai bspc":
    { examples: { passes: ["playerctl --all-players pause"] } },
  adb: {
    holds: { delete_in_service: "uninstall" },
    examples: { passes: ["adb push app.apk /sdcard", "adb kill-server"] },
  },
  // These run a development stack on this machine. Only its database is worth asking about.
  "ddev lando tilt localstack devbox devenv wp-env sail": {
    holds: { delete_container_data: "delete|destroy", upload_files: "push", share_access: "share" },
    examples: {
      delete_container_data: ["ddev delete --omit-snapshot"],
      share_access: ["ddev share"],
      passes: ["ddev restart shop", "tilt down"],
    },
  },
  nx: {
    verbs: "outward",
    holds: { publish_package: "release" },
    examples: { deploy: ["nx run shop:deploy"], passes: ["nx reset"] },
  },
  "gh-pages surge np clean-publish": {
    holds: { publish: "!--dry-run|--preview|-n" },
    reads: "list|whoami",
    examples: { publish: ["npx gh-pages -d dist"] },
  },
  "gpustat glances iftop sinfo squeue sacct": { reads: ALWAYS },
};
