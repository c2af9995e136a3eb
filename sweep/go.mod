module github.com/warpvec/warpvec/sweep

go 1.26.0

require (
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/go-gl/mathgl v1.2.0
	github.com/golang/geo v0.0.0-20261029132150-f51d36688936
	github.com/holiman/uint256 v1.3.2
	github.com/lucasb-eyer/go-colorful v1.4.1
	github.com/warpvec/warpvec v0.0.0
	golang.org/x/image v0.49.0
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/stretchr/testify v1.12.1
	golang.org/x/tools v0.53.0
)

require (
	github.com/google/btree v1.1.3 // indirect
	github.com/pbnjay/memory v0.0.0-20210728143218-7b4eea64cf58 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/warpvec/warpvec => ..

tool github.com/warpvec/warpvec/cmd/warpvec
