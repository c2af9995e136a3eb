package vectorsort

// laneStage is a stage of a bitonic network whose comparisons stay within each vector. The lanes here have 4 bytes, so a key of 8
// takes two.
type laneStage struct {
	partner [maxLanes]uint32 // The lane that each is compared with.
	isUpper [maxLanes]uint32 // All ones in a lane that keeps the greater key.
}

// stagesFor returns what network_amd64.h expects for a vector of so many keys and bytes.
func stagesFor(keys, bytes int) (stages []laneStage) {
	add := func(flipped, upper int) {
		var stage laneStage
		each := bytes / keys / 4
		for lane := range bytes / 4 {
			stage.partner[lane] = uint32(lane ^ flipped*each)
			if lane&(upper*each) != 0 {
				stage.isUpper[lane] = 1<<32 - 1
			}
		}
		stages = append(stages, stage)
	}
	addHalving := func(distance int) {
		for ; distance > 0; distance /= 2 {
			add(distance, distance)
		}
	}
	add(keys-1, 0) // This one only serves to reverse a vector.
	for run := 2; run <= keys; run *= 2 {
		add(run-1, run/2)
		addHalving(run / 4)
	}
	addHalving(keys / 2)
	return stages
}
