//go:build !purego

package vectorsort

import "golang.org/x/sys/cpu"

// Supported lists the instruction sets that this processor has, the fastest first.
var Supported = supported()

func supported() (sets []*InstructionSet) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 || !cpu.X86.HasPOPCNT {
		return nil
	}
	if cpu.X86.HasAVX512F {
		sets = append(sets, &InstructionSet{
			"AVX-512", kernels{16, partition512x32, network512x32, stagesFor(16, 64)}, kernels{8, partition512x64, network512x64, stagesFor(8, 64)},
		})
	}
	return append(sets, &InstructionSet{
		"AVX2", kernels{8, partition256x32, network256x32, stagesFor(8, 32)}, kernels{4, partition256x64, network256x64, stagesFor(4, 32)},
	})
}

// selectedFirst has, for each mask of eight lanes, the permutation that puts those lanes before the others.
var selectedFirst = func() (table [256][8]uint32) { //nolint:unused // The assembly reads it.
	for mask := range table {
		order := table[mask][:0]
		for _, bit := range []int{1, 0} {
			for lane := range uint32(8) {
				if mask>>lane&1 == bit {
					order = append(order, lane)
				}
			}
		}
	}
	return table
}()

// The kernels are named after the bits in a vector and in a key.

func partition256x32(keys []byte, pivot int64) int
func partition256x64(keys []byte, pivot int64) int
func partition512x32(keys []byte, pivot int64) int
func partition512x64(keys []byte, pivot int64) int

func network256x32(keys []byte, stages []laneStage)
func network256x64(keys []byte, stages []laneStage)
func network512x32(keys []byte, stages []laneStage)
func network512x64(keys []byte, stages []laneStage)
