<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="2" failures="0" errors="0" skipped="0" time="2.175">
  <testsuite name="rxerace" tests="2" failures="0" errors="0" skipped="0" time="2.175">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="before" time="0.951">
      <system-out>resolve-addr-removal: The device goes away between bind and address query
  on 6.12.122+deb12-amd64, stock

    3  device r0 192.0.2.1/24               -&gt; ok
    6  app: create id tcp                   -&gt; ok
    7  app: resolve id 192.0.2.1 192.0.2.2  -&gt; parked at bound
          under rdma_bind_addr_dst
                cma_bind_addr
                rdma_resolve_addr
                ucma_resolve_ip
                ucma_write
    8  admin: remove r0                     -&gt; blocked
          waits in cma_remove_one
                   remove_client_context
                   disable_device
                   __ib_unregister_device
                   ib_unregister_device_and_put
                   nldev_dellink
                   rdma_nl_rcv_msg
                   rdma_nl_rcv_skb
                   netlink_unicast
                   netlink_sendmsg
    9  app: resume                          -&gt; EINVAL
   10  admin: wait                          -&gt; ok

  CPU0 (app)                         CPU1 (admin)
  ----                               ----
  resolve id 192.0.2.1 192.0.2.2
   ucma_write()
    ucma_resolve_ip()
     rdma_resolve_addr()
      cma_bind_addr()
       rdma_bind_addr_dst()
        rdma_restrack_add()
        &lt;parked at bound&gt;
                                     remove r0
                                      &lt;removing r0&gt;
                                      rdma_nl_rcv_msg()
                                       nldev_dellink()
                                        ib_unregister_device_and_put()
                                         __ib_unregister_device()
                                          disable_device()
                                           remove_client_context()
                                            cma_remove_one()
                                             &lt;blocked&gt;
  resume
   WARNING in rdma_resolve_addr
   -&gt; EINVAL
                                     wait
                                      -&gt; ok

  The kernel reported:
    [   12.729780] ------------[ cut here ]------------
    [   12.729997] WARNING: CPU: 1 PID: 143 at drivers/infiniband/core/cma.c:4109 rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.730229] Modules linked in: rdma_rxe(OE) rxerace(OEN) ip6_udp_tunnel udp_tunnel rdma_ucm rdma_cm iw_cm ib_cm configfs ib_uverbs ib_core crc32_generic dummy
    [   12.736675] CPU: 1 UID: 0 PID: 143 Comm: app Tainted: G           OE    N 6.12.122+deb12-amd64 #1  Debian 6.12.122-1~deb12u1
    [   12.736991] Tainted: [O]=OOT_MODULE, [E]=UNSIGNED_MODULE, [N]=TEST
    [   12.737012] Hardware name: QEMU Standard PC (i440FX + PIIX, 1996), BIOS 1.16.2-debian-1.16.2-1 04/01/2014
    [   12.737142] RIP: 0010:rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.737329] Code: 5d 49 8d 62 f8 c3 cc cc cc cc 4c 89 e7 e8 fd a1 9d c1 83 bb 5c 02 00 00 07 48 89 c6 0f 84 ba 00 00 00 4c 89 e7 e8 a5 a2 9d c1 &lt;0f&gt; 0b 41 bf ea ff ff ff eb a7 c7 83 5c 02 00 00 01 00 00 00 4c 89
    [   12.737508] RSP: 0018:ffffc900004839f0 EFLAGS: 00000286
    [   12.737552] RAX: 0000000000000246 RBX: ffff888004b8c800 RCX: 0000000000000000
    [   12.737565] RDX: 0000000000000001 RSI: 0000000000000246 RDI: ffff888004b8ca60
    [   12.737577] RBP: ffffc90000483a80 R08: 0000000000000cc0 R09: 0000000000000000
    [   12.737588] R10: 0000000000000001 R11: 0000000000000000 R12: ffff888004b8ca60
    [   12.737599] R13: ffffc90000483abc R14: 00000000000007d0 R15: 0000000000000000
    [   12.737662] FS:  0000000040abb6c0(0000) GS:ffff88803dd00000(0000) knlGS:0000000000000000
    [   12.737686] CS:  0010 DS: 0000 ES: 0000 CR0: 0000000080050033
    [   12.737698] CR2: 00007f7ee11a18f0 CR3: 0000000004f7e000 CR4: 00000000000006f0
    [   12.737850] Call Trace:
    [   12.737960]  &lt;TASK&gt;
    [   12.738058]  ? psi_group_change+0x11d/0x330
    [   12.738111]  ? aa_file_perm+0x126/0x510
    [   12.738133]  ? xas_load+0xd/0xd0
    [   12.738166]  ? xa_load+0x74/0xb0
    [   12.738197]  ? ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.738220]  ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.738256]  ucma_write+0xb0/0x140 [rdma_ucm]
    [   12.738272]  vfs_write+0xf5/0x450
    [   12.738290]  ? __futex_wait+0x158/0x1c0
    [   12.738308]  ksys_write+0xbb/0xf0
    [   12.738320]  do_syscall_64+0x87/0x1b0
    [   12.738333]  ? futex_wait+0x79/0x120
    [   12.738346]  ? __rseq_handle_notify_resume+0xa4/0x4e0
    [   12.738371]  ? __x64_sys_futex+0x92/0x1d0
    [   12.738382]  ? switch_fpu_return+0x4f/0xd0
    [   12.738396]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   12.738409]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.738421]  ? do_syscall_64+0x93/0x1b0
    [   12.738432]  ? futex_wait+0x79/0x120
    [   12.738441]  ? arch_exit_to_user_mode_prepare.constprop.0+0x16/0xa0
    [   12.738455]  ? __rseq_handle_notify_resume+0xa4/0x4e0
    [   12.738470]  ? do_futex+0x11d/0x1c0
    [   12.738479]  ? __x64_sys_futex+0x92/0x1d0
    [   12.738489]  ? switch_fpu_return+0x4f/0xd0
    [   12.738502]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   12.738512]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.738523]  ? do_syscall_64+0x93/0x1b0
    [   12.738532]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.738543]  ? do_syscall_64+0x93/0x1b0
    [   12.738553]  ? finish_task_switch.isra.0+0x97/0x2f0
    [   12.738567]  ? switch_fpu_return+0x4f/0xd0
    [   12.738578]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   12.738591]  entry_SYSCALL_64_after_hwframe+0x76/0x7e
    [   12.738645] RIP: 0033:0x7f7ee1181829
    [   12.738847] Code: 08 89 e8 5b 5d c3 66 2e 0f 1f 84 00 00 00 00 00 90 48 89 f8 48 89 f7 48 89 d6 48 89 ca 4d 89 c2 4d 89 c8 4c 8b 4c 24 08 0f 05 &lt;48&gt; 3d 01 f0 ff ff 73 01 c3 48 8b 0d a7 15 0d 00 f7 d8 64 89 01 48
    [   12.738856] RSP: 002b:0000000040abaa38 EFLAGS: 00000246 ORIG_RAX: 0000000000000001
    [   12.738884] RAX: ffffffffffffffda RBX: 0000000000000003 RCX: 00007f7ee1181829
    [   12.738892] RDX: 0000000000000048 RSI: 0000000040abaa40 RDI: 0000000000000003
    [   12.738905] RBP: 0000000000000040 R08: 0000000000000000 R09: 0000004000000003
    [   12.738911] R10: 0000000000000040 R11: 0000000000000246 R12: 0000000040abaa40
    [   12.738917] R13: 0000000040abadf0 R14: 00007ffffe5f9a10 R15: 0000000040a9c000
    [   12.738955]  &lt;/TASK&gt;
    [   12.739003] ---[ end trace 0000000000000000 ]---

resolve-addr-removal: reproduced in 2 of 2 runs: WARNING in rdma_resolve_addr (1.0 s)

</system-out>
    </testcase>
    <testcase classname="rxerace" name="after" time="1.224">
      <system-out>resolve-addr-removal: The device goes away between bind and address query
  on 6.12.122+deb12-amd64, stock, with scenarios/resolve-addr-removal.fix.patch

    3  device r0 192.0.2.1/24               -&gt; ok
    6  app: create id tcp                   -&gt; ok
    7  app: resolve id 192.0.2.1 192.0.2.2  -&gt; parked at bound
          under rdma_bind_addr_dst
                cma_bind_addr
                rdma_resolve_addr
                ucma_resolve_ip
                ucma_write
    8  admin: remove r0                     -&gt; blocked
          waits in cma_remove_one
                   remove_client_context
                   disable_device
                   __ib_unregister_device
                   ib_unregister_device_and_put
                   nldev_dellink
                   rdma_nl_rcv_msg
                   rdma_nl_rcv_skb
                   netlink_unicast
                   netlink_sendmsg
    9  app: resume                          -&gt; EINVAL
   10  admin: wait                          -&gt; ok

  CPU0 (app)                         CPU1 (admin)
  ----                               ----
  resolve id 192.0.2.1 192.0.2.2
   ucma_write()
    ucma_resolve_ip()
     rdma_resolve_addr()
      cma_bind_addr()
       rdma_bind_addr_dst()
        rdma_restrack_add()
        &lt;parked at bound&gt;
                                     remove r0
                                      &lt;removing r0&gt;
                                      rdma_nl_rcv_msg()
                                       nldev_dellink()
                                        ib_unregister_device_and_put()
                                         __ib_unregister_device()
                                          disable_device()
                                           remove_client_context()
                                            cma_remove_one()
                                             &lt;blocked&gt;
  resume
   -&gt; EINVAL
                                     wait
                                      -&gt; ok

resolve-addr-removal: clean in 2 of 2 runs (1.2 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
