package main

import (
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
)

// A name without a slash is the spelling that the docs teach. The others are what people also write.
var programs = []program{
	{"heat", heat},
	{"heat/For", heatByIndex},
	{"heat/Tabulate", heatByTabulate},
	{"convolution", convolution},
	{"convolution/Span", convolutionWithSpan},
	{"convolution/helper", convolutionWithHelper},
	{"n-body", nBody},
	{"n-body/FMA", nBodyFused},
	{"k-means", kMeans},
	{"k-means/array", kMeansWithArray},
	{"k-means/flat", kMeansFlat},
	{"monte-carlo", monteCarlo},
	{"pow", pow},
	{"sparse", sparse},
	{"sparse/Tabulate", sparseByTabulate},
	{"scoring", scoring},
	{"scoring/For", scoringByIndex},
	{"wide-sum", wideSum},
	{"wide-sum-of-map", wideSumOfMap},
}

// The sizes are variables, so that the kernels cannot rely on them. Those of the peer take them as arguments.
var (
	imageSide       = 8192
	bodyCount       = 1 << 17
	pointCount      = 10_000_000
	centreCount     = 64
	paths, steps    = 1 << 20, 1 << 10
	powCount        = 1 << 28
	meshSide        = 4096
	documentCount   = 4_000_000
	gamma, drift    = float32(2.2), float32(1e-5)
	volatility, eps = float32(0.01), float32(0.01)
)

// images returns a random image and room for another.
func images(w *work.Space) (in, out *device.Vector[float32]) {
	return work.Collect(w, noises(1, imageSide*imageSide)), work.Allocate[float32](w, imageSide*imageSide)
}

func heat(w *work.Space) job {
	in, out := images(w)
	u, next, width, height := in.Span(), out.Span(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.For2D(w.Ex, width, height, func(x, y int) {
			i := y*width + x
			if x == 0 || y == 0 || x == width-1 || y == height-1 {
				next.Set(i, u.At(i))
				return
			}
			next.Set(i, u.At(i)+0.2*(u.At(i-1)+u.At(i+1)+u.At(i-width)+u.At(i+width)-4*u.At(i)))
		})
	}}
}

func heatAt(u device.Span[float32], width, height, i int) float32 {
	if x, y := i%width, i/width; x == 0 || y == 0 || x == width-1 || y == height-1 {
		return u.At(i)
	}
	return u.At(i) + 0.2*(u.At(i-1)+u.At(i+1)+u.At(i-width)+u.At(i+width)-4*u.At(i))
}

func heatByIndex(w *work.Space) job {
	in, out := images(w)
	u, next, width, height := in.Span(), out.Span(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.For(w.Ex, width*height, func(i int) { next.Set(i, heatAt(u, width, height, i)) })
	}}
}

func heatByTabulate(w *work.Space) job {
	in, out := images(w)
	u, width, height := in.Span(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.Copy(w.Ex, out, iter.Tabulate(width*height, func(i int) float32 { return heatAt(u, width, height, i) }))
	}}
}

func blurWeights() (weights [7][7]float32) {
	for i := range 49 {
		weights[i/7][i%7] = noise(2, i)
	}
	return weights
}

func convolution(w *work.Space) job {
	in, out := images(w)
	image, blurred, weights, width, height := in.Span(), out.Span(), blurWeights(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.For2D(w.Ex, width, height, func(x, y int) {
			var sum float32
			for dy := -3; dy <= 3; dy++ {
				for dx := -3; dx <= 3; dx++ {
					row, column := min(max(y+dy, 0), height-1), min(max(x+dx, 0), width-1)
					sum += weights[dy+3][dx+3] * image.At(row*width+column)
				}
			}
			blurred.Set(y*width+x, sum)
		})
	}}
}

func convolutionWithSpan(w *work.Space) job {
	in, out := images(w)
	image, blurred, weights, width, height := in.Span(), out.Span(), work.Collect(w, noises(2, 49)).Span(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.For2D(w.Ex, width, height, func(x, y int) {
			var sum float32
			for dy := -3; dy <= 3; dy++ {
				for dx := -3; dx <= 3; dx++ {
					row, column := min(max(y+dy, 0), height-1), min(max(x+dx, 0), width-1)
					sum += weights.At((dy+3)*7+dx+3) * image.At(row*width+column)
				}
			}
			blurred.Set(y*width+x, sum)
		})
	}}
}

func clamp(x, lo, hi int) int {
	if x < lo {
		return lo
	}
	if x > hi {
		return hi
	}
	return x
}

func convolutionWithHelper(w *work.Space) job {
	in, out := images(w)
	image, blurred, weights, width, height := in.Span(), out.Span(), blurWeights(), imageSide, imageSide
	return job{result: out, call: func() error {
		return algo.For(w.Ex, width*height, func(i int) {
			x, y := i%width, i/width
			var sum float32
			for dy := range 7 {
				for dx := range 7 {
					sum += weights[dy][dx] * image.At(clamp(y+dy-3, 0, height-1)*width+clamp(x+dx-3, 0, width-1))
				}
			}
			blurred.Set(i, sum)
		})
	}}
}

type (
	body   struct{ X, Y, Z, Mass float32 }
	vector struct{ X, Y, Z float32 }
)

func nBody(w *work.Space) job {
	bodies, out := device.Reinterpret[body](work.Collect(w, noises(3, 4*bodyCount))), work.Allocate[vector](w, bodyCount)
	all, softening := bodies.Span(), eps
	return job{result: device.Reinterpret[float32](out), call: func() error {
		return algo.Transform(w.Ex, out, bodies, func(b body) (a vector) {
			for j := range all.Len() {
				other := all.At(j)
				dx, dy, dz := other.X-b.X, other.Y-b.Y, other.Z-b.Z
				inverse := math32.Rsqrt(dx*dx + dy*dy + dz*dz + softening)
				pull := other.Mass * inverse * inverse * inverse
				a.X += dx * pull
				a.Y += dy * pull
				a.Z += dz * pull
			}
			return a
		})
	}}
}

func nBodyFused(w *work.Space) job {
	bodies, out := device.Reinterpret[body](work.Collect(w, noises(3, 4*bodyCount))), work.Allocate[vector](w, bodyCount)
	all, softening := bodies.Span(), eps
	return job{result: device.Reinterpret[float32](out), call: func() error {
		return algo.Transform(w.Ex, out, bodies, func(b body) (a vector) {
			for j := range all.Len() {
				other := all.At(j)
				dx, dy, dz := other.X-b.X, other.Y-b.Y, other.Z-b.Z
				inverse := math32.Rsqrt(math32.FMA(dx, dx, math32.FMA(dy, dy, math32.FMA(dz, dz, softening))))
				pull := other.Mass * inverse * inverse * inverse
				a = vector{math32.FMA(dx, pull, a.X), math32.FMA(dy, pull, a.Y), math32.FMA(dz, pull, a.Z)}
			}
			return a
		})
	}}
}

const dimensions, maxCentres = 16, 64

type point = [dimensions]float32

func squaredDistance(a, b point) (sum float32) {
	for d := range a {
		sum += (a[d] - b[d]) * (a[d] - b[d])
	}
	return sum
}

func someCentres() (centres [maxCentres]point) {
	for i := range maxCentres * dimensions {
		centres[i/dimensions][i%dimensions] = noise(5, i)
	}
	return centres
}

func kMeansWithArray(w *work.Space) job {
	points := device.Reinterpret[point](work.Collect(w, noises(4, dimensions*pointCount)))
	centres, nearest := someCentres(), work.Allocate[float32](w, pointCount)
	return job{result: nearest, call: func() error {
		return algo.Transform(w.Ex, nearest, points, func(p point) float32 {
			best, least := 0, float32(math.MaxFloat32)
			for c, centre := range centres {
				if distance := squaredDistance(p, centre); distance < least {
					best, least = c, distance
				}
			}
			return float32(best)
		})
	}}
}

func kMeans(w *work.Space) job {
	points := device.Reinterpret[point](work.Collect(w, noises(4, dimensions*pointCount)))
	centres := device.Reinterpret[point](work.Collect(w, noises(5, dimensions*centreCount))).Span()
	nearest := work.Allocate[float32](w, pointCount)
	return job{result: nearest, call: func() error {
		return algo.Transform(w.Ex, nearest, points, func(p point) float32 {
			best, least := 0, float32(math.MaxFloat32)
			for c := range centres.Len() {
				if distance := squaredDistance(p, centres.At(c)); distance < least {
					best, least = c, distance
				}
			}
			return float32(best)
		})
	}}
}

func kMeansFlat(w *work.Space) job {
	points, centres := work.Collect(w, noises(4, dimensions*pointCount)).Span(), work.Collect(w, noises(5, dimensions*centreCount)).Span()
	out, k := work.Allocate[float32](w, pointCount), centreCount
	nearest := out.Span()
	return job{result: out, call: func() error {
		return algo.For(w.Ex, pointCount, func(i int) {
			best, least := 0, float32(math.MaxFloat32)
			for c := 0; c < k; c++ {
				var distance float32
				for d := 0; d < dimensions; d++ {
					difference := points.At(i*dimensions+d) - centres.At(c*dimensions+d)
					distance += difference * difference
				}
				if distance < least {
					best, least = c, distance
				}
			}
			nearest.Set(i, float32(best))
		})
	}}
}

func monteCarlo(w *work.Space) job {
	prices, draws, mu, sigma := work.Allocate[float32](w, paths), steps/4, drift, volatility
	return job{result: prices, call: func() error {
		return algo.Copy(w.Ex, prices, iter.Tabulate(paths, func(path int) float32 {
			random, price := ops.Random{Seed: 7, Stream: uint64(path)}, float32(100)
			for draw := range draws {
				for _, z := range random.Normal32x4(draw) {
					price *= math32.Exp(mu + sigma*z)
				}
			}
			return price
		}))
	}}
}

func pow(w *work.Space) job {
	in, out, exponent := work.Collect(w, noises(6, powCount)), work.Allocate[float32](w, powCount), gamma
	return job{result: out, call: func() error {
		return algo.Transform(w.Ex, out, in, func(x float32) float32 { return math32.Pow(x, exponent) })
	}}
}

// matrix is sparse, and stored by rows.
type matrix struct {
	starts, columns device.Span[int32]
	values          device.Span[float32]
}

func (m matrix) rowTimes(row int, x device.Span[float32]) (sum float32) {
	for k := int(m.starts.At(row)); k < int(m.starts.At(row+1)); k++ {
		sum += m.values.At(k) * x.At(int(m.columns.At(k)))
	}
	return sum
}

// mesh returns a matrix with the five entries of a stencil in each row, a vector to multiply, and room for the product.
func mesh(w *work.Space) (m matrix, x device.Span[float32], product *device.Vector[float32]) {
	side, rows := meshSide, meshSide*meshSide
	m.starts = work.Collect(w, iter.Tabulate(rows+1, func(row int) int32 { return int32(5 * row) })).Span()
	m.columns = work.Collect(w, iter.Tabulate(5*rows, func(k int) int32 {
		return int32((k/5 + rows + [5]int{-side, -1, 0, 1, side}[k%5]) % rows)
	})).Span()
	m.values = work.Collect(w, noises(7, 5*rows)).Span()
	return m, work.Collect(w, noises(8, rows)).Span(), work.Allocate[float32](w, rows)
}

func sparse(w *work.Space) job {
	m, x, product := mesh(w)
	y := product.Span()
	return job{result: product, call: func() error {
		return algo.For(w.Ex, y.Len(), func(row int) { y.Set(row, m.rowTimes(row, x)) })
	}}
}

func sparseByTabulate(w *work.Space) job {
	m, x, product := mesh(w)
	return job{result: product, call: func() error {
		return algo.Copy(w.Ex, product, iter.Tabulate(product.Len(), func(row int) float32 { return m.rowTimes(row, x) }))
	}}
}

const embeddingLength = 384

type embedding = [embeddingLength]ops.Float16

func embeddings(w *work.Space) (documents *device.Vector[embedding], query [embeddingLength]float32) {
	for i := range query {
		query[i] = noise(10, i)
	}
	halves := work.Collect(w, iter.Map(noises(9, embeddingLength*documentCount), ops.Float16From))
	return device.Reinterpret[embedding](halves), query
}

func scoring(w *work.Space) job {
	documents, query := embeddings(w)
	scores := work.Allocate[float32](w, documentCount)
	return job{result: scores, call: func() error {
		return algo.Transform(w.Ex, scores, documents, func(document embedding) (score float32) {
			for i, x := range document {
				score += x.Float32() * query[i]
			}
			return score
		})
	}}
}

func scoringByIndex(w *work.Space) job {
	all, query := embeddings(w)
	out := work.Allocate[float32](w, documentCount)
	documents, scores := all.Span(), out.Span()
	return job{result: out, call: func() error {
		return algo.For(w.Ex, documentCount, func(d int) {
			var score float32
			for i, x := range documents.At(d) {
				score += x.Float32() * query[i]
			}
			scores.Set(d, score)
		})
	}}
}
