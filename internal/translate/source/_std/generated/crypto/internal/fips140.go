// These tell the running goroutine whether it has used only approved algorithms. A GPU is outside Go's FIPS 140 module.
package fips140

func RecordApproved()    {}
func RecordNonApproved() {}
