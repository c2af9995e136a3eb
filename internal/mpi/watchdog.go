package mpi

import (
	"io"
	"os"
	"os/exec"
	"strconv"
)

// launcherSocket belongs to MPI. It is kept here so that the garbage collector never closes it.
var launcherSocket *os.File

// watch makes sure that the job ends if this process does before it calls release.
//
// MPICH's launcher ends the ranks on other nodes if one is killed, but not if it exits, as a Go program does when it panics. So a
// shell waits for the end of a pipe from this process, and then asks the launcher to abort, in the words of PMI.
func watch() (release func(), _ error) {
	socket, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil || os.Getenv("MPI_LOCALNRANKS") == "" { // It is some other launcher.
		return func() {}, nil
	}
	launcherSocket = os.NewFile(uintptr(socket), "PMI")
	shell := exec.Command("/bin/sh", "-c", "read -r _ || echo cmd=abort exitcode=1 >&3")
	shell.ExtraFiles = []*os.File{launcherSocket}
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		_, _ = io.WriteString(pipe, "\n") // If the shell has gone, there is nothing to call off.
		_ = shell.Wait()
	}, shell.Start()
}
