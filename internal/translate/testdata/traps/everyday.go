package traps

import (
	"flag"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/warpvec/warpvec/device"
)

// service has fields that no GPU can use, around two that an operator does.
type service struct {
	dev     *device.Device
	mutex   sync.Mutex
	scale   int
	names   map[string]int
	started time.Time
	log     []string
	offset  int8
}

func (s *service) apply(a, b int) int { return a*s.scale + b*int(s.offset) }

func (s *service) literal() operator { return func(a, b int) int { return a*int(s.offset) - s.scale } }

// reassigned has the ways in which everyday programs give a variable a second value.
func reassigned(defaulted int) []Trap {
	if defaulted == 0 {
		defaulted = opaque(7)
	}
	var flagged int
	flags := flag.NewFlagSet("", flag.PanicOnError)
	flags.IntVar(&flagged, "n", 1, "")
	pointer := flags.Int("m", 2, "")
	_ = flags.Parse([]string{"-n=11", "-m=13"})
	s := &service{scale: opaque(5), offset: -3}
	traps := []Trap{
		accept("a defaulted parameter", func(a, b int) int { return a * defaulted }),
		accept("flags", func(a, b int) int { return a*flagged + b**pointer }),
		accept("a method", s.apply),
		accept("a literal in a method", s.literal()),
	}
	front, back := [2]int{1, 2}, [2]int{3, 5}
	for range 3 {
		traps = append(traps, accept("swapped", func(a, b int) int { return a*front[0] + b*back[1] }))
		front, back = back, front
	}
	return traps
}

// fromTheStandardLibrary captures variables whose types follow from its signatures.
func fromTheStandardLibrary() []Trap {
	parsed, _ := strconv.Atoi("17")
	small, _ := strconv.ParseFloat("0.5", 32)
	seed := rand.Uint64()
	picture := image.NewRGBA(image.Rect(1, 2, 30, 40))
	bounds, width := picture.Bounds(), picture.Bounds().Dx()
	tint := color.RGBA{1, 2, 3, 4}
	data, _ := os.ReadFile("go.mod")
	first, timeout := data[0], 3*time.Second
	return []Trap{
		accept("strconv", func(a, b int) [2]float64 { return [2]float64{float64(a * parsed), small} }),
		accept("rand", func(a, b uint64) uint64 { return a ^ seed }),
		accept("image", func(a, b int) int { return a*width + b*bounds.Min.Y + int(tint.B) }),
		accept("os and time", func(a, b int) int { return a*int(first) + b*int(timeout/time.Millisecond) + strconv.IntSize }),
	}
}
