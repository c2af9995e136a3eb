package vectorsort

import "sync"

// sortInParallel sorts all the keys in so many tasks. Those all take part in a partition, and are then divided between its sides.
func (s *sorter[K]) sortInParallel(tasks, levels int) {
	const minTaskLength = 1 << 14
	n := len(s.keys)
	tasks = min(tasks, n/minTaskLength)
	if tasks <= 1 || levels == 0 {
		s.sort(0, n, levels)
		return
	}
	below, rest := divide(s.keys, s.pivot(s.keys), func(keys []K, pivot K) int { return s.partitionInParallel(keys, pivot, tasks) })
	tasksFor := func(keys []K) int { return (len(keys) + n/tasks/2) / (n / tasks) }
	sides := [][]K{s.keys[:below], s.keys[rest:]}
	together(len(sides), func(i int) { s.of(sides[i]).sortInParallel(tasksFor(sides[i]), levels-1) })
}

// partitionInParallel has each task partition a share. The keys that are then on the wrong side of the final boundary change places.
func (s *sorter[K]) partitionInParallel(keys []K, pivot K, tasks int) (boundary int) {
	bound := func(task int) int { return task*(len(keys)/tasks) + min(task, len(keys)%tasks) }
	below := make([]int, tasks)
	together(tasks, func(task int) { below[task] = s.partitionAny(keys[bound(task):bound(task+1)], pivot) })
	for _, count := range below {
		boundary += count
	}

	var tooEarly, tooLate [][]K
	for task, count := range below {
		lo, middle, hi := bound(task), bound(task)+count, bound(task+1)
		if end := min(hi, boundary); middle < end {
			tooEarly = append(tooEarly, keys[middle:end])
		}
		if start := max(lo, boundary); start < middle {
			tooLate = append(tooLate, keys[start:middle])
		}
	}
	var pairs [][2][]K
	for len(tooEarly) > 0 {
		length := min(len(tooEarly[0]), len(tooLate[0]))
		pairs = append(pairs, [2][]K{takeFirst(&tooEarly, length), takeFirst(&tooLate, length)})
	}
	together(len(pairs), func(i int) { swap(pairs[i][0], pairs[i][1]) })
	return boundary
}

// takeFirst removes so many keys from the first of some slices, and the slice too if that empties it.
func takeFirst[K Key](all *[][]K, length int) []K {
	first := (*all)[0]
	(*all)[0] = first[length:]
	if length == len(first) {
		*all = (*all)[1:]
	}
	return first[:length]
}

func swap[K Key](a, b []K) {
	var buffer [256]K
	for len(a) > 0 {
		length := copy(buffer[:], a)
		copy(a, b[:length])
		copy(b, buffer[:length])
		a, b = a[length:], b[length:]
	}
}

// together runs tasks side by side, and waits for them.
func together(tasks int, run func(task int)) {
	var group sync.WaitGroup
	for task := range tasks {
		group.Go(func() { run(task) })
	}
	group.Wait()
}
