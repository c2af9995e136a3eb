package memory

import (
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
)

// Account counts the bytes that one device has allocated. It is safe for concurrent use.
type Account struct {
	mu                 sync.Mutex
	inUse, peak, limit int64
}

// Charge adds size bytes if that stays within the limit and allocate then succeeds.
func (a *Account) Charge(size int, allocate func() error) error {
	a.mu.Lock()
	total := a.inUse + int64(size)
	if a.limit > 0 && total > a.limit {
		defer a.mu.Unlock()
		return errs.NoRoom(int64(size), a.limit-a.inUse, "under the device's limit")
	}
	a.inUse = total
	a.mu.Unlock()

	if err := allocate(); err != nil {
		a.Refund(size)
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.peak = max(a.peak, total)
	return nil
}

// Refund takes back a charge.
func (a *Account) Refund(size int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inUse -= int64(size)
}

// SetLimit bounds later charges, unless limit is 0.
func (a *Account) SetLimit(limit int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limit = limit
}

// Balance returns the bytes charged now, the most there have been, and the limit.
func (a *Account) Balance() (inUse, peak, limit int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.inUse, a.peak, a.limit
}
