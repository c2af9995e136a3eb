package translate_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

// These test the optimisations of operators' own code: that each applies, and changes no result.

type numbers = device.Span[int32]

// extent is the short numbers that bound a loop.
type extent struct{ From, To, Step, Width int8 }

// Each of these loops has a check that can be hoisted. base may be anything, and so may overflow.
var hoistable = map[string]func(s numbers, e extent, base int) (sum int32){
	"range": func(s numbers, e extent, base int) (sum int32) {
		for i := range int(e.To) {
			sum = 3*sum + s.At(base+i)
		}
		return sum
	},
	"rows": func(s numbers, e extent, base int) (sum int32) {
		width := int(e.Width)
		for y := int(e.From); y < int(e.To); y++ {
			row := y * width
			for x := range width {
				sum = 3*sum + s.At(row+x-base)
			}
		}
		return sum
	},
	"downwards": func(s numbers, e extent, base int) (sum int32) {
		for i := int(e.To); i >= int(e.From); i-- {
			sum = 3*sum + s.At(base-2*i+40)
		}
		return sum
	},
	"stepping": func(s numbers, e extent, base int) (sum int32) {
		step := int(e.Step)&7 + 1
		for i := int(e.From); i <= int(e.To); i += step {
			sum = 3*sum + s.At(i*base)
		}
		return sum
	},
	"a counter that wraps": func(s numbers, e extent, _ int) (sum int32) {
		for i := e.From; i <= e.To*12+7; i += 9 {
			sum = 3*sum + s.At(int(i))
		}
		return sum
	},
	"an unsigned counter that wraps": func(s numbers, e extent, _ int) (sum int32) {
		last := uint(e.From & 3)
		for i := uint(e.To); i >= last; i -= 2 {
			sum = 3*sum + s.At(int(i))
		}
		return sum
	},
	"a narrow product": func(s numbers, e extent, _ int) (sum int32) {
		for i := range e.To {
			sum = 3*sum + s.At(int(i*e.Width)) + s.At(int(uint8(i)-uint8(e.From)))
		}
		return sum
	},
	"clamped": func(s numbers, e extent, base int) (sum int32) {
		radius, width := int(e.Step&3), int(e.Width)
		for dy := -radius; dy <= radius; dy++ {
			for dx := -1; dx <= 1; dx++ {
				sum = 3*sum + s.At(min(max(int(e.From)+dy, 0), 9)*width+min(max(base+dx, 0), width-1))
			}
		}
		return sum
	},
	"wrapped around": func(s numbers, e extent, base int) (sum int32) {
		width := int(e.Width)*8 + 1
		for dx := -2; dx <= 2; dx++ {
			sum = 3*sum + s.At((base+dx+width)%width)
		}
		return sum
	},
	"shifted, divided and masked": func(s numbers, e extent, base int) (sum int32) {
		for i := range int(e.To) {
			sum = 3*sum + s.At((base+i)>>1+(i-3)/2+i<<2) + s.At((i-base)&int(e.Width))
		}
		return sum
	},
	"triangular": func(s numbers, e extent, base int) (sum int32) {
		for i := int(e.From); i < int(e.To); i++ {
			for j := i + 1; j < int(e.Width); j++ {
				sum = 3*sum + s.At(i*j+base)
			}
		}
		return sum
	},
	"a variable that changes between loops": func(s numbers, e extent, base int) (sum int32) {
		for range 3 {
			first := base
			base += int(e.Width) * 4
			for i := range int(e.To) {
				sum = 3*sum + s.At(first+i) - s.At(base+i)
			}
		}
		return sum
	},
	"a Span that changes between loops": func(s numbers, e extent, _ int) (sum int32) {
		for s.Len() > 40 {
			s = s.Slice(int(e.Step&15)+20, s.Len())
			for i := range int(e.To) * 2 {
				sum = 3*sum + s.At(i)
			}
		}
		return sum
	},
	"bounds from memory": func(s numbers, e extent, base int) (sum int32) {
		for i := range int(e.To) {
			end := s.At(i)%16 + int32(e.Width)*8
			for k := s.At(i+1) % 16; k < end; k++ {
				sum = 3*sum + s.At(int(k)+base)
			}
		}
		return sum
	},
	"jumps": func(s numbers, e extent, base int) (sum int32) {
	outer:
		for i := range int(e.To) {
			for j := range 4 {
				switch x := s.At(4*i + j + base); x % 7 {
				case 0:
					continue outer
				case 1:
					break outer
				default:
					sum += x
				}
			}
		}
		return sum
	},
}

// In these the index looks alike, but changes in ways that the loop's header does not show.
var notHoistable = map[string]func(s numbers, e extent, base int) (sum int32){
	"assigned": func(s numbers, e extent, base int) (sum int32) {
		for i := range int(e.To) {
			sum += s.At(base + i)
			base += 9
		}
		return sum
	},
	"assigned by a literal": func(s numbers, e extent, base int) (sum int32) {
		advance := func() { base += 9 }
		for i := range int(e.To) {
			sum += s.At(base + i)
			advance()
		}
		return sum
	},
	"assigned through a pointer": func(s numbers, e extent, _ int) (sum int32) {
		p := &e
		for i := range int(e.To) {
			sum += s.At(int(p.From)+i) + s.At(int(e.From)+i)
			p.From += 9
		}
		return sum
	},
	"a counter that jumps": func(s numbers, e extent, _ int) (sum int32) {
		for i := 0; i < int(e.To); i++ {
			i += 9 * int(e.Step&15)
			sum += s.At(i)
		}
		return sum
	},
	"an end that moves": func(s numbers, e extent, _ int) (sum int32) {
		for i := 0; i < int(e.To); i++ {
			sum += s.At(5 * i)
			e.To = min(e.To+e.Step&1, 30)
		}
		return sum
	},
	"a shrinking Span": func(s numbers, e extent, _ int) (sum int32) {
		for i := range int(e.To) {
			sum += s.At(i)
			s = s.Slice(0, s.Len()*3/4)
		}
		return sum
	},
}

func TestHoistedChecksPanicWhereGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]int32, 100)
	for i := range data {
		data[i] = random.Int32()
	}
	small := func() int8 { return int8(random.IntN(18) - 3) }
	extremes := []int{math.MinInt, math.MinInt32, math.MaxInt32 - 1, 1 << 32, 1<<32 + 5, 1 << 55, 1<<56 - 1, 1 << 62, math.MaxInt}
	var extents []extent
	var bases []int
	for i := range 1500 {
		extents = append(extents, extent{small(), small(), small(), small()})
		bases = append(bases, []int{random.IntN(12) - 2, random.IntN(110), extremes[random.IntN(len(extremes))]}[i%3])
	}

	cpu := rig.CPU(t)
	var cases []trial.Case
	for hoists, loops := range map[bool]map[string]func(numbers, extent, int) int32{true: hoistable, false: notHoistable} {
		for name, f := range loops {
			c := trial.OverSpan(cpu, name, data, f, extents, bases)
			text, err := ops.CUDA(c.Func)
			require.NoError(t, err)
			assert.Equal(t, hoists, strings.Contains(text, "constexpr bool checked"), name)
			cases = append(cases, c)
		}
	}
	agree(t, cases...)
}

func TestSlicesOfSpans(t *testing.T) {
	ends := []int{math.MinInt, -1, 0, 1, 2, 3, 4, 1 << 32, math.MaxInt}
	los, his := pairs(ends)
	agree(t, trial.OverSpan(rig.CPU(t), "Slice", []int32{5, 6, 7}, func(s numbers, lo, hi int) [2]int {
		part := s.Slice(lo, hi)
		if part.Len() == 0 {
			return [2]int{}
		}
		return [2]int{part.Len(), int(part.Slice(part.Len()-1, part.Len()).At(0))}
	}, los, his))
}

func TestDivisionIn32And64Bits(t *testing.T) {
	as, bs := pairs([]int{math.MinInt, -1 << 32, -7, -1, 0, 1, 3, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 3<<32 + 1, math.MaxInt})
	agree(t, trial.With("division", func(a, b int) [4]int {
		return [...]int{a / b, a % b, int(uint(a) / uint(b)), int(uint(a) % uint(b))}
	}, as, bs))
}

// scanline is a large element, which an operator borrows where it can.
type scanline [48]uint16

func (l *scanline) sum() (sum uint16) {
	for i := range l {
		sum = 3*sum + l[i]
	}
	return sum
}

func zeroFirst(s device.Span[scanline]) int {
	s.Set(0, scanline{})
	return 1
}

func firstOf(l scanline, i int) uint16 { return l[i] }

func TestAnElementKeepsItsValueAfterAWrite(t *testing.T) {
	for name, body := range map[string]func(device.Span[scanline], int){
		"a variable": func(s device.Span[scanline], _ int) { l := s.At(0); s.Set(0, scanline{}); s.Set(1, scanline{l[1]}) },
		"a pointer": func(s device.Span[scanline], _ int) {
			l := s.At(0)
			p := &l
			s.Set(0, scanline{})
			s.Set(1, scanline{p[1]})
		},
		"a helper": func(s device.Span[scanline], _ int) { l := s.At(0); zeroFirst(s); s.Set(1, scanline{l[1]}) },
		"an argument": func(s device.Span[scanline], _ int) {
			s.Set(1, scanline{firstOf(s.At(0), zeroFirst(s))})
		},
		"a literal": func(s device.Span[scanline], _ int) {
			l := s.At(0)
			get := func() uint16 { return l[1] }
			s.Set(0, scanline{})
			s.Set(1, scanline{get()})
		},
		"a loop": func(s device.Span[scanline], _ int) {
			for i, x := range s.At(0) {
				if i < 2 {
					s.Set(i, scanline{x * uint16(i)})
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			loops(t, []scanline{{4, 5}, {}}, 1, body, func(t *testing.T, got []scanline, err error) {
				require.NoError(t, err)
				assert.Equal(t, []scanline{{}, {5}}, got)
			})
		})
	}
}

func TestLargeValuesAreReadWhereTheyLie(t *testing.T) {
	var lines device.Span[scanline]
	var sums device.Span[uint32]
	var table [1024]uint32
	lookUp := func(table *[1024]uint32, x uint32) uint32 { return table[x%1024] }
	ptx := compile(t,
		func(i int) { l := lines.At(i); sums.Set(i, uint32(l.sum()+l[i%48])) },
		func(i int) {
			l := lines.At(i)
			device.AtomicAdd(sums, 0, uint32(l[i%48]))
			device.AtomicAdd(sums, 1, 1)
		},
		func(l scanline) uint16 { return l.sum() + l[l[0]%48] },
		ops.Bind(table, func(table [1024]uint32, x uint32) uint32 { return lookUp(&table, x) }),
		func(x uint32) uint32 { own := table; return own[:][x%1024] },
	)
	assert.NotContains(t, ptx, ".local")
}

func TestArraysThatAreComparedInALoopStayInRegisters(t *testing.T) {
	less := func(a, b [7]byte) bool {
		for i := range a {
			if a[i] != b[i] {
				return a[i] < b[i]
			}
		}
		return false
	}
	compare := func(a, b [5]int16) int {
		for i := range a {
			if a[i] != b[i] {
				return int(a[i]) - int(b[i])
			}
		}
		return 0
	}
	ptx := compile(t,
		func(x, y uint64) bool {
			return less([7]byte{byte(x), byte(x >> 9), byte(x >> 20)}, [7]byte{byte(y), byte(y >> 9), byte(y >> 20)})
		},
		func(x, y int16) int { return compare([5]int16{x, y, x * y, 1, x}, [5]int16{y, x * x, x, y, 2}) },
	)
	assert.NotContains(t, ptx, ".local")
}

func TestCopiesThatAreWrittenOrComparedStay(t *testing.T) {
	bump := func(l *scanline) { l[3]++ }
	isSame := func(a, b scanline) bool { p, q := &a, &b; return p == q }
	var table scanline
	table[3] = 9
	agree(t,
		trial.Of("written", func(a, _ scanline) [2]uint16 { b := a; bump(&b); return [...]uint16{a[3], b[3]} }),
		trial.Of("bound", ops.Bind2(table, func(table scanline, _, i uint8) uint16 { bump(&table); return table[i%48] })),
		trial.Of("compared", func(a, _ scanline) bool { return isSame(a, a) }),
		trial.Of("read", func(a, b scanline) uint16 { return a.sum() + b.sum() + table[a[0]%48] }),
		trial.Of("the address of a part", func(a [100]byte, at uint8) (sum byte) {
			for i := range 4 {
				p := &a[i]
				sum += *p + a[i+int(at%90)]
			}
			return sum
		}),
	)
}

func TestHowTablesAreRead(t *testing.T) {
	var table [64]float32
	for want, f := range map[bool]any{
		true: func(i uint8) float32 { return table[i%64] },
		false: func(x float32) (sum float32) {
			for _, c := range table {
				sum = sum*x + c + table[7]
			}
			return sum
		},
	} {
		text, err := ops.CUDA(f)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Contains(text, "cached(captured"))
	}
}

func TestElementsOfSpansMoveInWideAccesses(t *testing.T) {
	var rows device.Span[[32]float32]
	ptx := compile(t, func(i int) (sum float32) {
		for _, x := range rows.At(i) {
			sum += x
		}
		return sum
	})
	assert.Equal(t, 8, count(ptx, `ld\S*\.v4\.f32`), ptx)
}
