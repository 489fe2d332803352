package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"sweeper/config"
	"sweeper/sweep/page"
)

const (
	readTimeout    = 10 * time.Second
	writeTimeout   = time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// scrapesInFlight bounds the memory that scrapes of a large estate take.
	scrapesInFlight = 4
)

// server is the read-only HTTP side. Only the loop opens and closes it.
type server struct {
	handler http.Handler
	log     *zap.Logger
	// address is as configured, and empty while nothing listens.
	address string
	stop    func()
}

func newServer(b *board, m *metrics, h *health, log *zap.Logger) *server {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapesInFlight}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if err := h.check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err := page.WriteStatus(w, b.result(), b.read().activity, b.status()); err != nil {
			log.Debug("cannot write the status page", zap.Error(err))
		}
	})
	policy := page.Policy() + "; frame-ancestors 'none'"
	return &server{log: log, handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if !answersTo(b.read().settings, r.Host) {
			http.Error(w, "Sweeper does not answer to this host name; add it to daemon.hosts", http.StatusMisdirectedRequest)
			return
		}
		mux.ServeHTTP(w, r)
	})}
}

// answersTo refuses the names that a web page could point at this machine in order to read from it (DNS rebinding).
func answersTo(settings config.Daemon, authority string) bool {
	host := hostName(authority)
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	// Browsers always send a host. Some health checkers do not.
	return authority == "" || host == "localhost" ||
		host != "" && (host == hostName(settings.Listen) || slices.ContainsFunc(settings.Hosts, func(listed string) bool { return host == hostName(listed) }))
}

func hostName(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}

// listen moves to an address, or stops listening if it is empty. If it cannot, it stays where it was.
func (s *server) listen(ctx context.Context, address string) error {
	old := s.address
	if address == old {
		return nil
	}
	// The old address goes first, since the new one may share its port.
	s.close()
	err := s.open(ctx, address)
	if err != nil {
		return errors.Join(err, s.open(context.WithoutCancel(ctx), old))
	}
	return nil
}

func (s *server) open(ctx context.Context, address string) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("daemon.listen: %w; choose another address, or off", err)
	}
	s.log.Info("listening", zap.String("url", "http://"+listener.Addr().String()))
	serving := &http.Server{
		Handler: s.handler, ErrorLog: zap.NewStdLog(s.log), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: readTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := serving.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("HTTP has stopped", zap.Error(err))
		}
	}()
	s.address, s.stop = address, func() {
		_ = serving.Close()
		<-ended
	}
	return nil
}

func (s *server) close() {
	if s.address != "" {
		s.stop()
		s.address = ""
	}
}
