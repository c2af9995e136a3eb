package driver

import "unsafe"

var (
	cuDeviceCanAccessPeer = declare("cuDeviceCanAccessPeer")
	cuMemPoolSetAccess    = declare("cuMemPoolSetAccess")
	cuMemcpyPeerAsync     = declare("cuMemcpyPeerAsync")
)

// ShareWith lets another GPU reach this one's pool directly, if the two are so connected. Otherwise the driver copies between
// them through the host.
func (c *Context) ShareWith(peer *Context) error {
	if peer.id == c.id {
		return nil
	}
	var canAccess int32
	if err := c.call(cuDeviceCanAccessPeer, uintptr(unsafe.Pointer(&canAccess)), uintptr(peer.id), uintptr(c.id)); err != nil || canAccess == 0 {
		return err
	}
	const onDevice, readWrite = 1, 3
	access := [...]int32{onDevice, peer.id, readWrite} // A CUmemAccessDesc.
	return c.call(cuMemPoolSetAccess, c.pool, uintptr(unsafe.Pointer(&access)), 1)
}

// CopyFromPeer queues a copy from another GPU, or from this one.
func (s *Stream) CopyFromPeer(to, from uint64, peer *Context, size int) error {
	return s.call(cuMemcpyPeerAsync, uintptr(to), s.Context.handle, uintptr(from), peer.handle, uintptr(size), s.handle)
}
