// SPDX-License-Identifier: GPL-2.0
/* NFS version 4 over RDMA, with none of the usual daemons. */
#include <errno.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ops/target.h"

#define NFSD "/proc/fs/nfsd"
#define CACHE(name) "/proc/net/rpc/" name
#define FILES "/tmp/rxerace-nfsd"
#define EXPORT FILES "/export"
#define RECORDS FILES "/clients"
#define NEVER "2147483647"
/* NFSEXP_INSECURE_PORT | NFSEXP_NOSUBTREECHECK | NFSEXP_FSID */
#define EXPORT_FLAGS "0x2402"

#define MOUNT_POINT "/tmp/rxerace-nfs-$N"
/* With no address of the client's, the server does not call back over TCP. */
#define MOUNT_OPTIONS \
	"vers=4.0,addr=$H,port=$P,clientaddr=0.0.0.0,sec=sys,soft,nosharecache,proto="

static const struct setting nfs_settings[] = {
	{ SETTING_DIRECTORY, FILES },
	{ SETTING_MOUNT, FILES, "tmpfs" },
	{ SETTING_SHARED_DIRECTORY, EXPORT },
	{ SETTING_SHARED_DIRECTORY, RECORDS },
	{ SETTING_MOUNT, NFSD, "nfsd" },
	/* Version 3 would need rpcbind. */
	{ SETTING_WRITE, NFSD "/versions", "-3 +4\n" },
	/* What mountd would answer: who the client is, and what it may mount. */
	{ SETTING_WRITE, CACHE("auth.unix.ip/flush"), NULL, "1\n" },
	{ SETTING_WRITE, CACHE("auth.unix.ip/channel"),
	  "nfsd $H " NEVER " rxerace\n" },
	{ SETTING_WRITE, CACHE("nfsd.export/flush"), NULL, "1\n" },
	{ SETTING_WRITE, CACHE("nfsd.export/channel"),
	  "rxerace " EXPORT " " NEVER " " EXPORT_FLAGS " 0 0 0\n" },
	{ SETTING_WRITE, CACHE("nfsd.fh/flush"), NULL, "1\n" },
	{ SETTING_WRITE, CACHE("nfsd.fh/channel"),
	  "rxerace 1 \\x00000000 " NEVER " " EXPORT "\n" },
	/* Only a server that keeps records can end its grace period early. */
	{ SETTING_TRY_WRITE, NFSD "/nfsv4recoverydir", RECORDS "\n" },
	{ SETTING_WRITE, NFSD "/portlist", "rdma $P\n" },
	{ SETTING_WRITE, NFSD "/threads", "1\n", "0\n" },
	{ SETTING_TRY_WRITE, NFSD "/v4_end_grace", "Y\n" },
	{}
};

static int nfs_attach(struct call *call, struct object *disk)
{
	char source[TARGET_TEXT_SIZE], dir[TARGET_TEXT_SIZE];
	char options[TARGET_TEXT_SIZE];
	int err = compose_request(options,
				  disk->address.any.sa_family == AF_INET6 ?
					  MOUNT_OPTIONS "rdma6" :
					  MOUNT_OPTIONS "rdma",
				  ",", call);

	err = err ?: result_of(mkdir(expand(dir, MOUNT_POINT, disk), 0755));
	if (err)
		return err;
	err = result_of(
		mount(expand(source, "$B:/", disk), dir, "nfs4", 0, options));
	if (err)
		rmdir(dir);
	return err;
}

static int nfs_locate(const struct object *disk, char *path)
{
	expand(path, MOUNT_POINT "/disk", disk);
	return 0;
}

static int nfs_detach(const struct object *disk)
{
	char dir[TARGET_TEXT_SIZE];

	expand(dir, MOUNT_POINT, disk);
	return result_of(umount2(dir, MNT_FORCE | MNT_DETACH) ?: rmdir(dir));
}

static const struct protocol nfs = {
	.port = 20049,
	.settings = nfs_settings,
	.attach = nfs_attach,
	.locate = nfs_locate,
	.detach = nfs_detach,
};

static int op_nfs_target(struct call *call)
{
	return start_target(new_endpoint(call, &nfs));
}

static int op_nfs_mount(struct call *call)
{
	return attach_disk(call, &nfs);
}

/* The server first waits a second for nfsdcld. It names its records by MD5. */
static const struct op nfs_ops[] = {
	{ "nfs-target +TARGET ADDR", op_nfs_target, OP_SLEEPS,
	  .module = "nfsd rpcrdma md5" },
	{ "nfs-mount +DISK ADDR [options=DATA]", op_nfs_mount,
	  .module = "nfsv4 rpcrdma" },
	{}
};
register_ops(nfs_ops);
