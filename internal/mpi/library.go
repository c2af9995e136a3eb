package mpi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
	"github.com/warpvec/warpvec/internal/errs"
)

// The file names of the three ABIs.
var (
	openMPINames  = []string{"libmpi.so.40"}
	mpichNames    = []string{"libmpi.so.12", "libmpich.so.12"}
	standardNames = []string{"libmpi_abi.so.1", "libmpi_abi.so.0"}
)

// Launcher is what a program that starts ranks has left in the environment.
type Launcher struct {
	name    string
	ranks   int    // It is 0 if the launcher has not said.
	foreign string // The implementation that is known not to work with it, if there is one.
}

const openMPI, mpich = "Open MPI", "MPICH"

// FindLauncher reports whether this process was started as a rank.
func FindLauncher() (Launcher, bool) {
	number := func(variable string) int {
		n, _ := strconv.Atoi(os.Getenv(variable))
		return n
	}
	switch {
	case number("OMPI_COMM_WORLD_SIZE") > 0:
		return Launcher{"Open MPI's launcher", number("OMPI_COMM_WORLD_SIZE"), mpich}, true
	case number("SLURM_STEP_NUM_TASKS") > 1 && os.Getenv("MPI_LOCALNRANKS") == "": // MPICH's launcher may itself use srun.
		return Launcher{"srun", number("SLURM_STEP_NUM_TASKS"), ""}, true
	case number("PMI_SIZE") > 0:
		return Launcher{"a PMI launcher such as MPICH's", number("PMI_SIZE"), openMPI}, true
	}
	return Launcher{name: "a PMIx launcher"}, os.Getenv("PMIX_RANK") != ""
}

// candidates returns the libraries to try. One beside the launcher comes first, since it is sure to suit that.
func (l Launcher) candidates() (paths []string) {
	if chosen := os.Getenv("WARPVEC_MPI"); chosen != "" {
		return []string{chosen}
	}
	var names []string
	if l.foreign != openMPI {
		names = append(names, openMPINames...)
	}
	if l.foreign != mpich {
		names = append(names, mpichNames...)
	}
	names = append(names, standardNames...)
	beside := func(program string, err error) {
		for _, name := range names {
			if path := filepath.Join(filepath.Dir(program), "..", "lib", name); err == nil && exists(path) {
				paths = append(paths, path)
			}
		}
	}
	beside(os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid())))
	beside(exec.LookPath("mpiexec"))
	return append(paths, names...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Library is a loaded MPI.
type Library struct {
	Path string
	abi
	library dl.Library
}

// abi is the constants in which the ABIs differ. Their handles differ in width too, but each takes one word as an argument.
type abi struct {
	name                                string
	world, byte, int64, sum, noInfo     uintptr
	threadsSerialized, splitBySharedRAM uintptr
}

const openMPIABI = "Open MPI's"

// Load loads the MPI that suits a launcher, which may be the zero one.
func Load(launcher Launcher) (_ *Library, failures error) {
	for _, path := range launcher.candidates() {
		var library dl.Library
		var err error
		dl.KeepSignalHandlers(func() { library, err = dl.Open(path) })
		if err == nil && library.Lookup("MPI_Init_thread") == 0 {
			err = errors.New(path + " is no MPI library")
		}
		if err == nil {
			return &Library{library.Lookup("MPI_Init_thread").File(), abiOf(library), library}, nil
		}
		if errors.Is(err, dl.ErrUnsupported) { // Installing one would not help.
			return nil, fmt.Errorf("%w: MPI cannot be loaded: %w", errs.Unavailable, err)
		}
		failures = cmp.Or(failures, err)
	}
	return nil, fmt.Errorf("%w: no MPI library loads (%w): install MPICH or Open MPI, or set WARPVEC_MPI to its path",
		errs.Unavailable, failures)
}

func abiOf(library dl.Library) abi {
	object := func(name string) uintptr { return uintptr(library.Lookup("ompi_mpi_" + name)) }
	var major, minor int32
	if version := library.Lookup("MPI_Abi_get_version"); version != 0 { // MPICH's own ABI has this too, and gives -1.
		version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	}
	switch {
	case major > 0:
		return abi{"MPI-5's", 0x101, 0x247, 0x258, 0x21, 0x130, 2048, 221}
	case object("comm_world") != 0:
		return abi{openMPIABI, object("comm_world"), object("byte"), object("int64_t"), object("op_sum"), object("info_null"), 2, 0}
	}
	return abi{"MPICH's", 0x44000000, 0x4c00010d, 0x4c00083a, 0x58000003, 0x1c000000, 2, 1}
}

// String names the implementation and its ABI.
func (l *Library) String() string {
	return fmt.Sprintf("%s with %s ABI, from %s", l.version(), l.name, l.Path)
}

// version returns the first phrase of the library's description of itself.
func (l *Library) version() string {
	var text [8192]byte
	var length int32
	l.library.Lookup("MPI_Get_library_version").Call(uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&length)))
	end := bytes.IndexAny(text[:], "\n,\x00")
	return strings.Join(strings.Fields(string(text[:end])), " ")
}
