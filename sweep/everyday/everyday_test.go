// Package everyday_test calls other packages as programs do, where the sweep's one call at a time would not: through
// their variables and interfaces, and with values that are captured. Run go generate first.
package everyday_test

//go:generate go tool warpvec generate

//warpvec:purego github.com/cespare/xxhash/v2

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"hash/fnv"
	"image/color"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/golang/geo/s2"
	"github.com/holiman/uint256"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

var newYear = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// spelled returns a short text of these letters.
func spelled(letters string, choices [6]byte, length uint8) string {
	for i, c := range choices {
		choices[i] = letters[int(c)%len(letters)]
	}
	return string(choices[:length%7])
}

func standard() []trial.Case {
	castagnoli, pattern := crc32.MakeTable(crc32.Castagnoli), "ab"
	return []trial.Case{
		trial.Of("binary", func(a [12]byte, b uint8) uint64 {
			var order binary.ByteOrder = binary.BigEndian
			varint, _ := binary.Uvarint(a[:])
			return uint64(binary.LittleEndian.Uint32(a[b&7:])) ^ order.Uint64(a[:]) ^ varint
		}),
		trial.Of("hex", func(a [4]byte, b uint8) (out [8]byte) { hex.Encode(out[:], a[:b%5]); return out }),
		trial.Of("base64", func(a [6]byte, b uint8) (out [2][8]byte) {
			base64.URLEncoding.Encode(out[0][:], a[:b%7])
			if _, err := base64.StdEncoding.Decode(out[1][:], out[0][:]); err != nil {
				out[1][7] = 1
			}
			return out
		}),
		trial.Of("bytes and strings", func(a [6]byte, b uint8) [4]int {
			s := spelled("abA ", a, b)
			return [4]int{strings.Index(s, pattern), bytes.Compare([]byte(s), a[:]), len(strings.Fields(s)), strings.Count(strings.ToLower(s), "a")}
		}),
		trial.Of("unicode", func(a [4]byte, b rune) [3]bool {
			r, _ := utf8.DecodeRune(a[:])
			return [3]bool{unicode.IsLetter(r), unicode.Is(unicode.Han, b&0xffff), unicode.ToUpper(b&0x7ff) == b&0x7ff}
		}),
		trial.Of("strconv", func(a [6]byte, b uint8) (out [3]float64) {
			s := spelled("0123456789.e-9", a, b)
			n, err := strconv.ParseInt(s, 10, 16)
			if errors.Is(err, strconv.ErrRange) {
				out[2] = 1
			}
			out[0] = float64(n)
			out[1], _ = strconv.ParseFloat(s, 64)
			return out
		}),
		trial.Of("sorting", func(a [40]int16, b int16) [40]int16 {
			slices.Sort(a[:30])
			slices.SortStableFunc(a[30:], func(x, y int16) int { return cmp.Compare(y&3, x&3) })
			a[0] = int16(sort.Search(30, func(i int) bool { return a[i] >= b }))
			return a
		}),
		trial.Of("crc32", func(a [9]byte, b uint8) [2]uint32 {
			return [2]uint32{crc32.ChecksumIEEE(a[:b%10]), crc32.Checksum(a[:], castagnoli)}
		}),
		trial.Of("fnv", func(a [9]byte, b uint8) uint64 { h := fnv.New64a(); h.Write(a[:b%10]); return h.Sum64() }),
		trial.Of("md5", func(a [70]byte, b uint8) [16]byte { return md5.Sum(a[:b%71]) }),
		trial.Of("sha256", func(a [70]byte, b uint8) (sum [32]byte) {
			first := sha256.Sum256(a[:b%71])
			h := sha256.New()
			h.Write(first[:])
			h.Sum(sum[:0])
			return sum
		}),
		trial.Of("PCG", func(a, b uint64) [3]float64 {
			random := rand.New(rand.NewPCG(a, b))
			return [3]float64{random.Float64(), float64(random.IntN(1000)), float64(random.Perm(5)[2])}
		}),
		trial.Of("color", func(a color.NRGBA, b color.YCbCr) [2]color.RGBA {
			gray := color.GrayModel.Convert(a).(color.Gray)
			return [2]color.RGBA{color.RGBAModel.Convert(b).(color.RGBA), {R: gray.Y}}
		}),
		trial.Of("dates", func(a int32, b int8) [5]int {
			t := time.Unix(int64(a), 0).UTC().AddDate(0, int(b), 0)
			_, week := t.ISOWeek()
			return [5]int{t.Year(), t.YearDay(), int(t.Weekday()), week, int(t.Sub(newYear) / time.Hour)}
		}),
	}
}

func modules() []trial.Case {
	camera := mgl32.Perspective(1, 1.5, 0.1, 100)
	modulus := uint256.MustFromDecimal("115792089237316195423570985008687907853269984665640564039457584007908834671663")
	return []trial.Case{
		trial.Of("xxhash", func(a [40]byte, b uint8) uint64 { return xxhash.Sum64(a[:b%41]) ^ xxhash.Sum64String(string(a[:3])) }),
		trial.Of("mathgl", func(a mgl32.Vec4, b mgl32.Mat4) mgl32.Vec4 { return camera.Mul4(b.Inv()).Mul4x1(a) }),
		trial.Of("uint256", func(a, b uint256.Int) uint256.Int {
			return *new(uint256.Int).MulMod(&a, new(uint256.Int).Exp(&a, &b), modulus)
		}),
		trial.Of("s2", func(a [3]int16, b uint8) [4]s2.CellID {
			return s2.CellFromPoint(s2.PointFromCoords(float64(a[0]), float64(a[1]), float64(a[2]))).ID().Parent(int(b % 31)).EdgeNeighbors()
		}),
		trial.Of("r3", func(a, b r3.Vec) r3.Vec { return r3.Scale(r3.Dot(a, b), r3.Cross(a, b)) }),
	}
}

func TestEverydayCallsAgreeWithGo(t *testing.T) {
	cases := append(standard(), modules()...)
	var operators []any
	for _, c := range cases {
		assert.NoError(t, ops.Check(c.Func), c.Name)
		operators = append(operators, c.Func)
	}
	compare := func(t *testing.T, outcomes [][]trial.Outcome, err error) {
		require.NoError(t, err)
		for i, c := range cases {
			assert.NoError(t, c.Compare(outcomes[i]))
		}
	}
	t.Run("nvrtc", func(t *testing.T) {
		text, err := trial.Kernels(operators...)
		require.NoError(t, err)
		_, err = needs.NVRTC(t).Compile(text, nil, nvrtc.Target{Architecture: 90})
		assert.NoError(t, err)
	})
	t.Run("host", func(t *testing.T) {
		trial.NeedHost(t)
		outcomes, err := trial.OnHost(cases)
		compare(t, outcomes, err)
	})
	t.Run("gpu", func(t *testing.T) {
		outcomes, err := trial.OnDevice(rig.GPU(t, force.Paths{}), cases)
		compare(t, outcomes, err)
	})
}

func TestARefusalInALibraryAdvisesTheCaller(t *testing.T) {
	err := ops.Check(func(a [4]int) int {
		sort.Slice(a[:], func(i, j int) bool { return a[i] < a[j] })
		return a[0]
	})
	assert.ErrorContains(t, err, "call sort.Slice outside the operator")
	assert.ErrorContains(t, err, "\n\tin sort.Slice, called at ")
}

func TestTheLocalTimeIsAPanic(t *testing.T) {
	trial.NeedHost(t)
	local := trial.With("local", func(a, b int64) int { return time.Unix(a, b).Hour() }, []int64{0}, []int64{0})
	outcomes, err := trial.OnHost([]trial.Case{local})
	require.NoError(t, err)
	assert.ErrorContains(t, outcomes[0][0].Panic, "call the time's UTC method first")
}
