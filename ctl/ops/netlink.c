// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "ops/netlink.h"
#include "util/file.h"

struct nlmsghdr *netlink_begin(struct netlink_request *request, uint16_t type,
			       uint16_t flags)
{
	struct nlmsghdr *message;

	memset(request, 0, sizeof(*request));
	message = mnl_nlmsg_put_header(request->bytes);
	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return message;
}

/* An acknowledgment and the end of a dump both begin with the result. */
static int read_result(const struct nlmsghdr *message, void *data)
{
	const int *result = mnl_nlmsg_get_payload(message);

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*result) ||
	    *result >= 0)
		return MNL_CB_STOP;
	errno = -*result;
	return MNL_CB_ERROR;
}

/*
 * The kernel does the work inside send() and recv(), on the calling thread. So
 * an answer that is not there at once will never come.
 */
int netlink_talk(int family, struct nlmsghdr *message, mnl_cb_t reader,
		 void *data)
{
	mnl_cb_t endings[] = {
		[NLMSG_ERROR] = read_result, [NLMSG_DONE] = read_result
	};
	__autoclose int fd =
		socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, family);
	char reply[16384] __attribute__((aligned(8)));
	int status = MNL_CB_OK;

	if (fd < 0 || send(fd, message, message->nlmsg_len, 0) < 0)
		return -errno;
	while (status > MNL_CB_STOP) {
		ssize_t len = recv(fd, reply, sizeof(reply), MSG_DONTWAIT);

		if (len < 0)
			return errno == EAGAIN ? 0 : -errno;
		status = mnl_cb_run2(reply, len, 0, 0, reader, data, endings,
				     ARRAY_SIZE(endings));
	}
	return result_of(status);
}

int netlink_count(const struct nlmsghdr *message, void *count)
{
	++*(int *)count;
	return MNL_CB_OK;
}

static const struct nlattr *find_attr(const void *start, size_t size,
				      uint16_t type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(start, size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *netlink_attr(const struct nlmsghdr *message, size_t offset,
				  uint16_t type)
{
	return find_attr(mnl_nlmsg_get_payload_offset(message, offset),
			 mnl_nlmsg_get_payload_len(message) - MNL_ALIGN(offset),
			 type);
}

const struct nlattr *netlink_nested(const struct nlattr *nest, uint16_t type)
{
	return nest ? find_attr(mnl_attr_get_payload(nest),
				mnl_attr_get_payload_len(nest), type) :
		      NULL;
}
