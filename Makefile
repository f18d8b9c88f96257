# The everyday commands. Each one installs what it needs; CMake does the building. See `make help`.

SPORELING_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sporeling
export SPORELING_CACHE

RELEASE := build/release
SANITIZE := build/sanitize
SANITIZE_THREADS := build/sanitize-threads
FUZZ := build/fuzz
AARCH64 := build/aarch64
SET := suite
DEVICE := cpu
INPUTS := 1000000

TOOLS := "$(SPORELING_CACHE)/venv/bin"
MODELS := $(SPORELING_CACHE)/models
MINILM := $(MODELS)/pretrained/all-MiniLM-L6-v2
CONFIGURE := cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release --log-level=WARNING
CTEST := ctest --output-on-failure --no-tests=error --parallel $(shell nproc)
PYTEST := $(TOOLS)/pytest --numprocesses $(shell nproc) --dist worksteal
FUZZER := PYTHONPATH=tests SPORELING_MODELS="$(MODELS)" $(TOOLS)/python -m fuzz

C_FAMILY = $(sort $(shell find $(wildcard bench cli examples include python src tests) -name '*.h' -o -name '*.c' -o -name '*.cc' -o -name '*.cl'))
TYPED_PYTHON := bench examples scripts python/sporeling

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: build demo test wheel stubs test-aarch64 test-elsewhere lint reference format sanitize fuzz soak check-all help
.PHONY: bench bench-inference bench-loading bench-training bench-quantization bench-python bench-scaling
.PHONY: build-packages test-packages demo-tools tools oracles ray minilm configure-tests

build: build-packages ## Build bin/sporeling and lib/libsporeling.so in build/release
	$(CONFIGURE) -B $(RELEASE)
	cmake --build $(RELEASE)

# Make would expand any $ in the question on its way to the environment.
unexport QUERY
demo: export DEMO_QUERY := $(value QUERY)
demo: build minilm ## Rank sentences by meaning with a pretrained model; QUERY='...' asks your own question
	@$(RELEASE)/bin/rank_sentences "$(MINILM)" $(if $(value QUERY),"$$DEMO_QUERY")

wheel: configure-tests ## Build the Python package as a wheel, and unpack it in build/release/site
	rm -rf $(RELEASE)/wheel $(RELEASE)/site
	$(TOOLS)/pip wheel --quiet --no-deps --no-build-isolation -Cbuild-dir=$(RELEASE) -Ccmake.define.SPORELING_TESTS=ON --wheel-dir $(RELEASE)/wheel .
	$(TOOLS)/pip install --quiet --no-deps --target $(RELEASE)/site $(RELEASE)/wheel/*.whl

stubs: wheel ## Write the compiled modules' type stubs, after a change to the bindings
	PYTHONPATH=$(RELEASE)/site $(TOOLS)/python scripts/write_stubs.py python/sporeling

test: wheel oracles ray minilm ## Run every test; SPORELING_CORPUS names a folder of further model cases
	cmake --build $(RELEASE)
	$(CTEST) --test-dir $(RELEASE)
	scripts/export_models.sh suite held-out pretrained hub-transformers mindir training mindir-training
	SPORELING_BUILD_DIR=$(RELEASE) SPORELING_MODELS="$(MODELS)" $(PYTEST) tests

test-aarch64: tools ## Cross-compile for Arm, and run the kernel tests and one whole model under QEMU
	@scripts/install_system_packages.sh aarch64
	$(CONFIGURE) -B $(AARCH64) -DSPORELING_TESTS=ON --toolchain cmake/aarch64/toolchain.cmake
	cmake --build $(AARCH64) --target kernels_test sporeling_cli
	$(CTEST) --test-dir $(AARCH64) --tests-regex '^kernels\.'
	scripts/export_models.sh suite
	SPORELING_BUILD_DIR=$(AARCH64) SPORELING_MODELS="$(MODELS)" $(TOOLS)/pytest tests/models/on_aarch64.py

test-elsewhere: wheel ## Build with Clang, for Windows, from source through pip and inside another project; try the packages
	@scripts/install_system_packages.sh elsewhere
	cmake --build $(RELEASE)
	scripts/export_models.sh suite
	SPORELING_BUILD_DIR=$(RELEASE) SPORELING_MODELS="$(MODELS)" $(TOOLS)/pytest tests/elsewhere/*.py

BENCH := SPORELING_BUILD_DIR=$(RELEASE) SPORELING_MODELS="$(MODELS)" $(TOOLS)/python -m

bench: bench-inference $(if $(filter command%,$(origin SET) $(origin ARGS) $(origin DEVICE)),,bench-loading bench-training bench-quantization bench-python bench-scaling) ## Run every race; with SET, DEVICE or ARGS, only the first

bench-inference: build tools ## Race the other runtimes; SET=NAME picks other models, DEVICE=gpu OpenCL, and ARGS=--help lists options
	@scripts/install_python_tools.sh peers
	@scripts/install_oracles.sh lite
	scripts/export_models.sh $(filter-out corpus-%,$(SET)) $(addsuffix @16,$(filter suite held-out,$(SET)))
	@$(BENCH) bench --set $(SET) --device $(DEVICE) $(ARGS)

bench-loading: build tools ## Race torchvision's DataLoader
	@scripts/install_torch.sh
	@$(BENCH) bench.loading

bench-training: build tools ## Race PyTorch's training loop
	@scripts/install_torch.sh
	@$(BENCH) bench.training

bench-quantization: build tools minilm ## Race ONNX Runtime's quantizer
	@scripts/install_python_tools.sh peers
	scripts/export_models.sh suite pretrained sentiment hub-transformers
	@$(BENCH) bench.quantization

bench-python: wheel ray ## Time a call from Python, and two Ray workers against one
	scripts/export_models.sh suite
	@PYTHONPATH="$(CURDIR)/$(RELEASE)/site" $(BENCH) bench.python

bench-scaling: build tools ## Show how time and memory grow with ten times the nodes, weights, batch and data
	@$(BENCH) bench.scaling

lint: configure-tests ray reference ## Check with clang-format, ruff, mypy and clang-tidy
	@clang-format --dry-run --Werror $(C_FAMILY)
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check
	$(TOOLS)/mypy $(TYPED_PYTHON)
	cmake --build $(RELEASE) --target sporeling_schema
	@$(TOOLS)/python scripts/tidy.py --build $(RELEASE) --record .ci/tidy-passed $(filter-out %.h %.cl,$(C_FAMILY))

reference: test-packages ## Make the API reference from the headers, in build/reference
	doxygen docs/Doxyfile

format: test-packages tools ## Format all C, C++ and Python in place
	@clang-format -i $(C_FAMILY)
	$(TOOLS)/ruff check --select I --fix
	$(TOOLS)/ruff format

# A sanitizer's own exit status is 1, which a test of a bad file would take for a clean refusal.
sanitize: export ASAN_OPTIONS := exitcode=99:handle_sigill=1
sanitize: test-packages tools oracles ## Test and briefly fuzz under ASan with UBSan, and test threads and serving under TSan
	$(CONFIGURE) -B $(SANITIZE) -DSPORELING_TESTS=ON -DSPORELING_SANITIZE=address,undefined
	cmake --build $(SANITIZE) --target all fuzz
	$(CTEST) --test-dir $(SANITIZE)
	SPORELING_BUILD_DIR=$(SANITIZE) SPORELING_SEEDS=$(SANITIZE)/fuzz/built $(PYTEST) tests/cli tests/data tests/formats
	scripts/export_models.sh mindir mindir-training
	$(FUZZER) $(SANITIZE) --inputs 2000 --seed 1 --hang 600
	$(CONFIGURE) -B $(SANITIZE_THREADS) -DSPORELING_TESTS=ON -DSPORELING_SANITIZE=thread
	cmake --build $(SANITIZE_THREADS) --target base_test serving_test
	$(SANITIZE_THREADS)/bin/base_test --gtest_brief=1
	$(SANITIZE_THREADS)/bin/serving_test --gtest_brief=1

fuzz: configure-tests oracles ## Give each reader a million inputs, or INPUTS=N, and try more random graphs; TARGETS='...' picks readers
	@scripts/install_system_packages.sh fuzz
	cmake --build $(RELEASE)
	for lot in $$(seq 10); do $(RELEASE)/bin/runtime_test --gtest_brief=1 --gtest_filter='RandomGraphs.*' --gtest_random_seed=$$lot || exit; done
	for lot in $$(seq 10); do $(RELEASE)/bin/gpu_test --gtest_brief=1 --gtest_filter='RandomGraphs.*' --gtest_random_seed=$$lot || exit; done
	scripts/export_models.sh mindir mindir-training
	SPORELING_BUILD_DIR=$(RELEASE) SPORELING_SEEDS=$(FUZZ)/fuzz/built $(PYTEST) tests/formats tests/cli/test_convert.py tests/cli/test_quantize.py
	CC=clang CXX=clang++ $(CONFIGURE) -B $(FUZZ) -DSPORELING_TESTS=ON -DSPORELING_FUZZ=ON -DSPORELING_SANITIZE=address,undefined
	cmake --build $(FUZZ) --target fuzz
	$(FUZZER) $(FUZZ) $(TARGETS) --guided --inputs $(INPUTS)

soak: configure-tests ## Load, resize, cancel and unload from many threads for an hour, and check that memory stays flat
	cmake --build $(RELEASE) --target api_test
	SPORELING_SOAK_SECONDS=3600 $(RELEASE)/bin/api_test --gtest_filter='Soak.*'

check-all: test lint sanitize test-aarch64 test-elsewhere ## Everything that CI runs, and the other builds

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile

build-packages:
	@scripts/install_system_packages.sh build

test-packages:
	@scripts/install_system_packages.sh test

demo-tools: build-packages
	@scripts/install_python_tools.sh demo

tools: demo-tools
	@scripts/install_python_tools.sh tools

oracles:
	@scripts/install_oracles.sh lite mindspore

minilm: demo-tools
	@$(TOOLS)/python scripts/fetch_minilm.py "$(MINILM)"

ray: tools
	@scripts/install_python_tools.sh ray

configure-tests: test-packages tools
	$(CONFIGURE) -B $(RELEASE) -DSPORELING_TESTS=ON -DSPORELING_PYTHON=ON -DPython_EXECUTABLE=$(TOOLS)/python
