<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.232">
  <testsuite name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.232">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="resolve-1" time="0.232">
      <failure type="reproduced" message="reproduced in 2 of 2 runs: WARNING in rdma_resolve_addr">reproduced in 2 of 2 runs: WARNING in rdma_resolve_addr</failure>
      <system-out>resolve-1: resolve, against 'remove r0'
  on 6.12.122+deb12-amd64, stock

    3  device r0 192.0.2.1/24               -&gt; ok
    6  app: create id tcp                   -&gt; ok
    7  app: resolve id 192.0.2.1 192.0.2.2  -&gt; parked at window
          under rdma_bind_addr_dst
                cma_bind_addr
                rdma_resolve_addr
                ucma_resolve_ip
                ucma_write
    8  racer: remove r0                     -&gt; blocked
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

  CPU0 (app)                         CPU1 (racer)
  ----                               ----
  resolve id 192.0.2.1 192.0.2.2
   ucma_write()
    ucma_resolve_ip()
     rdma_resolve_addr()
      cma_bind_addr()
       rdma_bind_addr_dst()
        rdma_restrack_add()
        &lt;parked at window&gt;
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

  The kernel reported:
    [   13.243638] ------------[ cut here ]------------
    [   13.243723] WARNING: CPU: 1 PID: 143 at drivers/infiniband/core/cma.c:4109 rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   13.243809] Modules linked in: rdma_rxe(OE) rxerace(OEN) ip6_udp_tunnel udp_tunnel rdma_ucm rdma_cm iw_cm ib_cm configfs ib_uverbs ib_core crc32_generic dummy
    [   13.243963] CPU: 1 UID: 0 PID: 143 Comm: app Tainted: G        W  OE    N 6.12.122+deb12-amd64 #1  Debian 6.12.122-1~deb12u1
    [   13.244003] Tainted: [W]=WARN, [O]=OOT_MODULE, [E]=UNSIGNED_MODULE, [N]=TEST
    [   13.244012] Hardware name: QEMU Standard PC (i440FX + PIIX, 1996), BIOS 1.16.2-debian-1.16.2-1 04/01/2014
    [   13.244027] RIP: 0010:rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   13.244087] Code: 5d 49 8d 62 f8 c3 cc cc cc cc 4c 89 e7 e8 fd a1 9d c1 83 bb 5c 02 00 00 07 48 89 c6 0f 84 ba 00 00 00 4c 89 e7 e8 a5 a2 9d c1 &lt;0f&gt; 0b 41 bf ea ff ff ff eb a7 c7 83 5c 02 00 00 01 00 00 00 4c 89
    [   13.244104] RSP: 0018:ffffc90000483970 EFLAGS: 00000286
    [   13.244122] RAX: 0000000000000246 RBX: ffff888004121000 RCX: 0000000000000000
    [   13.244133] RDX: 0000000000000001 RSI: 0000000000000246 RDI: ffff888004121260
    [   13.244142] RBP: ffffc90000483a00 R08: 0000000000000cc0 R09: 0000000000000000
    [   13.244153] R10: 0000000000000001 R11: 0000000000000000 R12: ffff888004121260
    [   13.244163] R13: ffffc90000483a3c R14: 00000000000007d0 R15: 0000000000000000
    [   13.244178] FS:  00000000407f36c0(0000) GS:ffff88803dd00000(0000) knlGS:0000000000000000
    [   13.244191] CS:  0010 DS: 0000 ES: 0000 CR0: 0000000080050033
    [   13.244202] CR2: 00007f7ee11a18f0 CR3: 0000000004f7e000 CR4: 00000000000006f0
    [   13.244220] Call Trace:
    [   13.244250]  &lt;TASK&gt;
    [   13.244276]  ? aa_file_perm+0x126/0x510
    [   13.244305]  ? xas_load+0xd/0xd0
    [   13.244325]  ? xa_load+0x74/0xb0
    [   13.244346]  ? ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   13.244369]  ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   13.244399]  ucma_write+0xb0/0x140 [rdma_ucm]
    [   13.244423]  vfs_write+0xf5/0x450
    [   13.244447]  ? schedule+0x27/0xc0
    [   13.244463]  ? futex_wait_queue+0x69/0x90
    [   13.244482]  ? __futex_wait+0x158/0x1c0
    [   13.244504]  ksys_write+0xbb/0xf0
    [   13.244521]  do_syscall_64+0x87/0x1b0
    [   13.244542]  ? futex_wait+0x79/0x120
    [   13.244563]  ? __rseq_handle_notify_resume+0xa4/0x4e0
    [   13.244598]  ? __x64_sys_futex+0x92/0x1d0
    [   13.254371]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   13.254607]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   13.254625]  ? do_syscall_64+0x93/0x1b0
    [   13.254637]  ? get_futex_key+0x281/0x2c0
    [   13.254654]  ? futex_wake+0x85/0x190
    [   13.254669]  ? do_futex+0xef/0x1c0
    [   13.254678]  ? __x64_sys_futex+0x92/0x1d0
    [   13.254690]  ? arch_exit_to_user_mode_prepare.constprop.0+0x16/0xa0
    [   13.254701]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   13.254712]  ? do_syscall_64+0x93/0x1b0
    [   13.254722]  ? psi_task_switch+0x9d/0x2a0
    [   13.254883]  ? native_load_gs_index+0x2a/0x40
    [   13.254898]  ? finish_task_switch.isra.0+0x97/0x2f0
    [   13.254912]  ? __rseq_handle_notify_resume+0xa4/0x4e0
    [   13.254927]  ? __schedule+0x4e8/0xbf0
    [   13.254945]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   13.254959]  entry_SYSCALL_64_after_hwframe+0x76/0x7e
    [   13.254984] RIP: 0033:0x7f7ee1181829
    [   13.255015] Code: 08 89 e8 5b 5d c3 66 2e 0f 1f 84 00 00 00 00 00 90 48 89 f8 48 89 f7 48 89 d6 48 89 ca 4d 89 c2 4d 89 c8 4c 8b 4c 24 08 0f 05 &lt;48&gt; 3d 01 f0 ff ff 73 01 c3 48 8b 0d a7 15 0d 00 f7 d8 64 89 01 48
    [   13.255216] RSP: 002b:00000000407f2a38 EFLAGS: 00000246 ORIG_RAX: 0000000000000001
    [   13.255254] RAX: ffffffffffffffda RBX: 0000000000000003 RCX: 00007f7ee1181829
    [   13.255268] RDX: 0000000000000048 RSI: 00000000407f2a40 RDI: 0000000000000003
    [   13.255278] RBP: 0000000000000040 R08: 0000000000000000 R09: 0000004000000003
    [   13.255289] R10: 0000000000000040 R11: 0000000000000246 R12: 00000000407f2a40
    [   13.255295] R13: 00000000407f2df0 R14: 00007ffffe5f9a10 R15: 00000000407d4000
    [   13.255316]  &lt;/TASK&gt;
    [   13.255323] ---[ end trace 0000000000000000 ]---

resolve-1: reproduced in 2 of 2 runs: WARNING in rdma_resolve_addr (0.2 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
