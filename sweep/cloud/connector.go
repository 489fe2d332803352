// Package cloud reaches AWS: credentials, rate limits, retries and plain words for errors.
package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// Access says how to get an account's credentials. The zero Access is the ambient ones.
type Access struct {
	// Role is a name or an ARN.
	Role, ExternalID, Profile string
}

// Call is one attempt at one API call.
type Call struct {
	Action    string
	Throttled bool
}

// Simulation stands in for the network and for all of the machine's AWS settings.
type Simulation struct {
	Transport         http.RoundTripper
	AccessKey, Region string
}

// Options configure a Connector.
type Options struct {
	// Profile replaces the ambient credentials.
	Profile string
	// Regions are those to be swept. One of them serves for STS if no ambient region is set.
	Regions []string
	// CallTimeout is how long one attempt may go unanswered.
	CallTimeout time.Duration
	// Observe, if set, is told of every attempt, from many goroutines.
	Observe    func(Call)
	Simulation *Simulation
}

// Connector opens accounts. It reads credentials anew, so each pass makes its own.
type Connector struct {
	options Options

	mu      sync.Mutex
	callers map[string]func() (*Account, error)
	client  *http.Client
}

// NewConnector makes no call.
func NewConnector(options Options) *Connector {
	return &Connector{options: options, callers: map[string]func() (*Account, error){}}
}

// Close drops idle connections.
func (c *Connector) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client != nil {
		c.client.CloseIdleConnections()
	}
}

// Settings loads a profile's settings, or the ambient ones, without calling AWS.
func (c *Connector) Settings(ctx context.Context, profile string) (aws.Config, error) {
	if sim := c.options.Simulation; sim != nil {
		return aws.Config{
			Region:       sim.Region,
			BaseEndpoint: aws.String("http://127.0.0.1"),
			Credentials:  credentials.NewStaticCredentialsProvider(sim.AccessKey, "simulated", ""),
			HTTPClient:   &http.Client{Transport: sim.Transport, Timeout: c.options.CallTimeout},
		}, nil
	}
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(cmp.Or(profile, c.options.Profile)),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(c.options.CallTimeout)),
		config.WithLogger(logging.Nop{}))
	if err != nil {
		return cfg, fmt.Errorf("cannot load the AWS settings (%w); check --profile, AWS_PROFILE and ~/.aws/config", err)
	}
	if loaded, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		cfg.HTTPClient = c.share(loaded)
	}
	return cfg, nil
}

// share returns the one HTTP client, so that all accounts reuse each region's connections.
func (c *Connector) share(loaded *awshttp.BuildableClient) *http.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil {
		transport := loaded.GetTransport()
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 512
		transport.ResponseHeaderTimeout = c.options.CallTimeout
		c.client = &http.Client{
			Transport:     transport,
			Timeout:       3 * c.options.CallTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return c.client
}

// Caller returns the account that a profile's credentials, or the ambient ones, belong to.
func (c *Connector) Caller(ctx context.Context, profile string) (*Account, error) {
	c.mu.Lock()
	caller := c.callers[profile]
	if caller == nil {
		caller = sync.OnceValues(func() (*Account, error) { return c.identify(ctx, profile) })
		c.callers[profile] = caller
	}
	c.mu.Unlock()
	return caller()
}

func (c *Connector) identify(ctx context.Context, profile string) (*Account, error) {
	cfg, err := c.Settings(ctx, profile)
	if err != nil {
		return nil, err
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, noCredentials(err)
	}
	account := &Account{AmbientRegion: cfg.Region, config: cfg, observe: c.options.Observe}
	account.home = account.Region(cmp.Or(cfg.Region, HomeAmong(c.options.Regions)))
	return account, account.identify(ctx, account.home.Config)
}

// Open returns account id, once STS has confirmed that the credentials are for it.
func (c *Connector) Open(ctx context.Context, id string, access Access) (*Account, error) {
	account, err := c.Caller(ctx, access.Profile)
	if err == nil && access.Role != "" {
		account, err = account.assume(ctx, id, access)
	}
	if err != nil {
		return nil, err
	}
	if account.ID != id {
		return nil, fmt.Errorf("the credentials are for account %s, not %s; switch credentials, or give the account a role or a profile in the config", account.ID, id)
	}
	return account, nil
}

// Account is a set of credentials whose account STS has named.
type Account struct {
	ID string
	// Identity is the caller's ARN.
	Identity string
	// AmbientRegion is empty unless the environment or the profile sets a region.
	AmbientRegion string

	config  aws.Config
	home    *Region
	observe func(Call)
}

func (a *Account) identify(ctx context.Context, cfg aws.Config) error {
	out, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return Plain(err)
	}
	a.ID, a.Identity = aws.ToString(out.Account), aws.ToString(out.Arn)
	return nil
}

// assume takes a role, with credentials that renew themselves.
func (a *Account) assume(ctx context.Context, id string, access Access) (*Account, error) {
	role := access.Role
	if !arn.IsARN(role) {
		caller, err := arn.Parse(a.Identity)
		if err != nil {
			return nil, fmt.Errorf("STS names the caller %q: %w", a.Identity, err)
		}
		role = arn.ARN{Partition: caller.Partition, Service: "iam", AccountID: id, Resource: "role/" + role}.String()
	}
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(a.home.Config), role, func(o *stscreds.AssumeRoleOptions) {
		// An hour is the most that a chained role may ask for.
		o.RoleSessionName, o.Duration = "sweeper", time.Hour
		if access.ExternalID != "" {
			o.ExternalID = aws.String(access.ExternalID)
		}
	})
	assumed := &Account{AmbientRegion: a.AmbientRegion, config: a.config.Copy(), observe: a.observe}
	assumed.config.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 5 * time.Minute })
	if _, err := assumed.config.Credentials.Retrieve(ctx); err != nil {
		return nil, Plain(err)
	}
	assumed.home = assumed.Region(a.home.Name)
	return assumed, assumed.identify(ctx, assumed.home.Config)
}
