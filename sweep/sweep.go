// Package sweep measures how much of other people's Go an operator can call. It takes each exported function and method
// of the packages below whose parameters and results are plain data, and compares its translation with Go.
// docs/generate.md has the method and the figures. To run it:
//
//	go generate && go test -v -timeout 1h
package sweep

//go:generate go run ./write
//go:generate go tool warpvec generate

//warpvec:purego github.com/cespare/xxhash/v2 gonum.org/v1/gonum

import (
	// From the standard library.
	_ "bytes"
	_ "cmp"
	_ "crypto/md5"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	_ "encoding/base32"
	_ "encoding/base64"
	_ "encoding/binary"
	_ "encoding/hex"
	_ "hash/adler32"
	_ "hash/crc32"
	_ "hash/crc64"
	_ "image"
	_ "image/color"
	_ "math"
	_ "math/bits"
	_ "math/cmplx"
	_ "math/rand/v2"
	_ "path"
	_ "slices"
	_ "sort"
	_ "strconv"
	_ "strings"
	_ "time"
	_ "unicode"
	_ "unicode/utf16"
	_ "unicode/utf8"

	// From other modules.
	_ "github.com/cespare/xxhash/v2"
	_ "github.com/go-gl/mathgl/mgl32"
	_ "github.com/golang/geo/r2"
	_ "github.com/golang/geo/r3"
	_ "github.com/golang/geo/s1"
	_ "github.com/golang/geo/s2"
	_ "github.com/holiman/uint256"
	_ "github.com/lucasb-eyer/go-colorful"
	_ "golang.org/x/image/math/fixed"
	_ "gonum.org/v1/gonum/num/quat"
	_ "gonum.org/v1/gonum/spatial/r3"
)
