// Tutorial holds the steps of docs/tutorial.md, one in each file.
//
//	go run ./examples/tutorial STEP
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/warpvec/warpvec/device"
)

var steps = map[string]func(*device.Device) error{
	"vectors": vectors, "transform": transform, "ranges": ranges, "reduce": reduce,
	"group": group, "failures": failures, "timing": timing, "pipeline": pipeline,
}

func main() {
	if len(os.Args) != 2 || steps[os.Args[1]] == nil {
		log.Fatal("usage: tutorial vectors|transform|ranges|reduce|group|failures|timing|pipeline")
	}
	if err := run(steps[os.Args[1]]); err != nil {
		log.Fatal(err)
	}
}

func run(step func(*device.Device) error) error {
	dev, err := device.Open("auto")
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Println("device:", dev)
	return step(dev)
}
