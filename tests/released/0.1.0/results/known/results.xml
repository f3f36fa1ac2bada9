<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="2" failures="0" errors="0" skipped="1" time="1.607">
  <testsuite name="rxerace" tests="2" failures="0" errors="0" skipped="1" time="1.607">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="resolve-addr-removal" time="0.988">
      <skipped type="xfail" message="reproduced: WARNING in rdma_resolve_addr (a known bug)">reproduced: WARNING in rdma_resolve_addr (a known bug)</skipped>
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
    [   12.835255] ------------[ cut here ]------------
    [   12.835491] WARNING: CPU: 1 PID: 143 at drivers/infiniband/core/cma.c:4109 rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.835748] Modules linked in: rdma_rxe(OE) rxerace(OEN) ip6_udp_tunnel udp_tunnel rdma_ucm rdma_cm iw_cm ib_cm configfs ib_uverbs ib_core crc32_generic dummy
    [   12.850902] CPU: 1 UID: 0 PID: 143 Comm: app Tainted: G           OE    N 6.12.122+deb12-amd64 #1  Debian 6.12.122-1~deb12u1
    [   12.851128] Tainted: [O]=OOT_MODULE, [E]=UNSIGNED_MODULE, [N]=TEST
    [   12.851144] Hardware name: QEMU Standard PC (i440FX + PIIX, 1996), BIOS 1.16.2-debian-1.16.2-1 04/01/2014
    [   12.851277] RIP: 0010:rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.851512] Code: 5d 49 8d 62 f8 c3 cc cc cc cc 4c 89 e7 e8 fd a1 9d c1 83 bb 5c 02 00 00 07 48 89 c6 0f 84 ba 00 00 00 4c 89 e7 e8 a5 a2 9d c1 &lt;0f&gt; 0b 41 bf ea ff ff ff eb a7 c7 83 5c 02 00 00 01 00 00 00 4c 89
    [   12.851723] RSP: 0018:ffffc900004839e0 EFLAGS: 00000286
    [   12.851765] RAX: 0000000000000246 RBX: ffff888004b8e800 RCX: 0000000000000000
    [   12.851779] RDX: 0000000000000001 RSI: 0000000000000246 RDI: ffff888004b8ea60
    [   12.851790] RBP: ffffc90000483a70 R08: 0000000000000cc0 R09: 0000000000000000
    [   12.851802] R10: 0000000000000001 R11: 0000000000000000 R12: ffff888004b8ea60
    [   12.851814] R13: ffffc90000483aac R14: 00000000000007d0 R15: 0000000000000000
    [   12.860028] FS:  00000000407f36c0(0000) GS:ffff88803dd00000(0000) knlGS:0000000000000000
    [   12.860180] CS:  0010 DS: 0000 ES: 0000 CR0: 0000000080050033
    [   12.860204] CR2: 0000000040f20978 CR3: 0000000004f7e000 CR4: 00000000000006f0
    [   12.860455] Call Trace:
    [   12.860644]  &lt;TASK&gt;
    [   12.860813]  ? aa_file_perm+0x126/0x510
    [   12.860862]  ? xas_load+0xd/0xd0
    [   12.860908]  ? xa_load+0x74/0xb0
    [   12.860941]  ? ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.860969]  ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.861009]  ucma_write+0xb0/0x140 [rdma_ucm]
    [   12.861027]  vfs_write+0xf5/0x450
    [   12.861044]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   12.861059]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.861072]  ? do_syscall_64+0x93/0x1b0
    [   12.861082]  ? futex_wake+0x85/0x190
    [   12.861097]  ksys_write+0xbb/0xf0
    [   12.861110]  do_syscall_64+0x87/0x1b0
    [   12.861136]  ? get_user_pages_fast+0x47/0x60
    [   12.861158]  ? get_futex_key+0x281/0x2c0
    [   12.861174]  ? futex_wake+0x85/0x190
    [   12.861189]  ? do_futex+0xef/0x1c0
    [   12.861198]  ? __x64_sys_futex+0x92/0x1d0
    [   12.861207]  ? wakeup_preempt+0x5e/0x70
    [   12.861221]  ? try_to_wake_up+0x300/0x680
    [   12.861233]  ? arch_exit_to_user_mode_prepare.constprop.0+0x16/0xa0
    [   12.861244]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.861255]  ? do_syscall_64+0x93/0x1b0
    [   12.861265]  ? __hrtimer_run_queues+0x119/0x250
    [   12.861278]  ? ktime_get+0x3a/0xd0
    [   12.861290]  ? lapic_next_event+0x15/0x20
    [   12.861301]  ? clockevents_program_event+0x97/0x100
    [   12.861313]  ? hrtimer_interrupt+0x123/0x230
    [   12.861328]  ? arch_exit_to_user_mode_prepare.constprop.0+0x16/0xa0
    [   12.861341]  entry_SYSCALL_64_after_hwframe+0x76/0x7e
    [   12.861399] RIP: 0033:0x7f7ee1181829
    [   12.861618] Code: 08 89 e8 5b 5d c3 66 2e 0f 1f 84 00 00 00 00 00 90 48 89 f8 48 89 f7 48 89 d6 48 89 ca 4d 89 c2 4d 89 c8 4c 8b 4c 24 08 0f 05 &lt;48&gt; 3d 01 f0 ff ff 73 01 c3 48 8b 0d a7 15 0d 00 f7 d8 64 89 01 48
    [   12.861639] RSP: 002b:00000000407f2a38 EFLAGS: 00000246 ORIG_RAX: 0000000000000001
    [   12.861698] RAX: ffffffffffffffda RBX: 0000000000000003 RCX: 00007f7ee1181829
    [   12.861707] RDX: 0000000000000048 RSI: 00000000407f2a40 RDI: 0000000000000003
    [   12.861714] RBP: 0000000000000040 R08: 0000000000000000 R09: 0000004000000003
    [   12.861721] R10: 0000000000000040 R11: 0000000000000246 R12: 00000000407f2a40
    [   12.861727] R13: 00000000407f2df0 R14: 00007ffffe5f9a10 R15: 00000000407d4000
    [   12.861783]  &lt;/TASK&gt;
    [   12.861860] ---[ end trace 0000000000000000 ]---

resolve-addr-removal: reproduced: WARNING in rdma_resolve_addr (a known bug) (1.0 s)

</system-out>
    </testcase>
    <testcase classname="rxerace" name="window-gone" time="0.618">
      <system-out>window-gone: A window that the scenario allows to be gone
  on 6.12.122+deb12-amd64, stock

    4  app: create id tcp  -&gt; ok  (the window is gone)
    5  app: resume         -&gt; ok

  note: the window at line 4 is gone, as the scenario allows
window-gone: clean (listed as a known bug, but it has gone) (0.6 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
