# Builds the peer as $(BUILD)/peer. scripts/gpu-kit describes NVCC, CCCL and ARCH; FAMILIES picks some files only.
NVCC ?= nvcc
ARCH ?= sm_90
BUILD ?= ../../build/peer
FAMILIES ?= $(filter-out main,$(basename $(wildcard *.cu)))
target = -gencode arch=$(ARCH:sm_%=compute_%),code=$(ARCH)

.PHONY: peer
peer: $(patsubst %,$(BUILD)/%.o,main $(FAMILIES))
	$(NVCC) $(target) -Xlinker -s $^ -o $(BUILD)/peer

$(BUILD)/%.o: %.cu peer.cuh
	mkdir -p $(BUILD)
	$(NVCC) $(target) -O3 -std=c++17 --fmad=false $(if $(CCCL),-I$(CCCL)) -c $< -o $@
