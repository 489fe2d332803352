package state

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// turns queues one process's writers of each document, so that only other processes cause conflicts.
type turns struct {
	mu     sync.Mutex
	queues map[string]*semaphore.Weighted
}

func (t *turns) take(ctx context.Context, name string) (end func(), err error) {
	queue := t.queue(name)
	if err := queue.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { queue.Release(1) }, nil
}

func (t *turns) queue(name string) *semaphore.Weighted {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues == nil {
		t.queues = map[string]*semaphore.Weighted{}
	}
	if t.queues[name] == nil {
		t.queues[name] = semaphore.NewWeighted(1)
	}
	return t.queues[name]
}
